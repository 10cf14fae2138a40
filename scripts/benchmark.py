"""Measure quality, speed beside CTranslate2, memory, import and search. Prints Markdown.

usage: python scripts/benchmark.py DATA_FOLDER [--only PART…] [--model …]
"""

import argparse
import importlib.metadata
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import adaptation
import alignment
import fairness
import growth
import interfaces
import languages
import large_project
import large_search
import meaning
import numpy as np
import opus_shape
import overheads
import psutil
import sacrebleu
import safety
import scaling
import server_benchmark
import workbench_speed
from measuring import sources, table, timed
from peer import Peer, converted
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from suite import DOMAINS, UNRELATED, Dataset

from dejadit import Memory, Options, Translator
from dejadit.decoding.workers import core_count
from dejadit.text.words import words

TIMED_SETS = ["postgres", "libreoffice", "jrc"]
LARGEST = "canada"
SINGLES = 60
# Needs neither dejadit nor torch, so that the process holds only CTranslate2.
PEER_PROCESS = """
import sys; sys.modules.update(torch=None, transformers=None)
import ctranslate2
engine = ctranslate2.Translator(sys.argv[1], compute_type="int8", inter_threads=int(sys.argv[2]), intra_threads=1)
engine.translate_batch([line.split() for line in sys.stdin], beam_size=1, max_batch_size=32)
"""  # noqa: E501


def quality(arguments):
    def scores(dataset, memory):
        translator = Translator(*dataset.languages, memory=memory, model=arguments.model)
        lines, references = zip(*dataset.pairs(arguments.split), strict=True)
        results = list(zip(translator.translate_batch(lines), references, strict=True))
        ranked, fifth = sorted(results, key=lambda pair: pair[0].confidence), len(results) // 5
        resorts = 100 * np.mean([safety.is_last_resort(result) for result, _ in results])
        overall = [safety.score(results), safety.score(results, sacrebleu.corpus_chrf)]
        return [*overall, safety.score(ranked[:fifth]), safety.score(ranked[-fifth:]), resorts]

    def rows():
        domains = []
        for dataset in chosen(arguments, [*DOMAINS, UNRELATED]):
            row = [*scores(dataset, None)[:2], *scores(dataset, dataset.memory())]
            domains += [row] * (dataset.name != UNRELATED)
            yield [dataset.name, *(f"{score:.2f}" for score in row)]
        yield ["mean, without news", *(f"{score:.2f}" for score in np.mean(domains, axis=0))]

    fifths = ["BLEU, least sure fifth", "surest fifth", "Last resorts, %"]
    table("Quality", ["Set", "BLEU, no memory", "chrF", "BLEU, memory", "chrF", *fifths], rows())


def speed(arguments):
    throughput, latency = [], []
    for dataset in chosen(arguments, TIMED_SETS):
        lines, tuning = sources(dataset, arguments.split), sources(dataset, "dev")
        count = sum(len(line.split()) for line in lines)
        memory = dataset.memory()
        plain = Translator(*dataset.languages, model=arguments.model)
        recall = Translator(*dataset.languages, memory=memory, model=arguments.model)
        peer = Peer(arguments.model, plain.codec)
        tuned = peer.tune(lines)  # On the very lines that are timed, which favours the peer.
        prompting = Translator(
            *dataset.languages,
            memory=memory,
            model=arguments.model,
            options=Options(method="prompt"),
        )
        prompted = min(timed(peer.prompted, prompting.method, lines, size)[0] for size in (16, 64))
        recall.translate_batch(tuning[:8])
        memory.states.clear()
        cold, _ = timed(recall.translate_batch, lines)
        memory.states.clear()
        warming, _ = timed(recall.warm)
        engines = (peer.translate, plain.translate_batch, recall.translate_batch)
        times = np.min([[timed(engine, lines)[0] for engine in engines] for _ in range(2)], axis=0)
        times[0] = min(times[0], tuned)
        cells = [f"{count / t:,.0f} ({times[0] / t:.2f} ×)" for t in (*times[1:], cold)]
        setting = f"{peer.workers} workers, batch {peer.batch_size}"
        throughput.append(
            [
                dataset.name,
                f"{count / times[0]:,.0f} ({setting})",
                f"{count / prompted:,.0f}",
                *cells,
                f"{prompted / times[2]:.2f} ×",
                warming,
            ]
        )
        peer.tune(tuning[:10], single=True)
        singles = [[timed(engine, [line])[0] for line in lines[:SINGLES]] for engine in engines]
        latency.append([dataset.name, *(1000 * np.percentile(singles, 90, axis=1)).tolist()])
    systems = ["Set", "CTranslate2", "No memory", "Warm memory"]
    table(
        "Source words a second",
        [
            *systems[:2],
            "Prompted",
            *systems[2:],
            "Cold memory",
            "Warm / prompted",
            "`memory warm`, s",
        ],
        throughput,
    )
    table("One sentence, p90 in ms", systems, latency)


def peak_megabytes(command, lines):
    """The most resident memory that is not a mapped file, sampled every 5 ms."""
    with tempfile.TemporaryFile() as stdin:
        stdin.write("\n".join(lines).encode())
        stdin.seek(0)
        child, peak = (
            psutil.Popen(
                command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ),
            0,
        )
        while child.poll() is None:
            usage = child.memory_info()
            peak = max(peak, usage.rss - usage.shared)
            time.sleep(0.005)
    if child.returncode:
        raise SystemExit(f"{command} failed.")
    return round(peak / 1e6)


def memory_use(arguments):
    dataset = Dataset.find(arguments.data, LARGEST)
    lines, name = sources(dataset, arguments.split), dataset.memory().name
    source, target = dataset.languages
    ours = [sys.executable, "-m", "dejadit", "translate", "--model", arguments.model]
    ours += ["--from", source, "--to", target]
    peer = Peer(arguments.model, Translator(source, target, model=arguments.model).codec)
    pieces = [" ".join(peer.pieces[n] for n in peer.codec.source_tokens(line)) for line in lines]
    theirs = [sys.executable, "-c", PEER_PROCESS, converted(arguments.model), str(core_count())]
    runs = ((theirs, pieces), (ours, lines), ([*ours, "--memory", name], lines))
    row = [peak_megabytes(*run) for run in runs]
    start = min(timed(peak_megabytes, runs[2][0], lines[:1])[0] for _ in range(3))
    columns = ["CTranslate2", "No memory", "With the memory", "Command with one line, s"]
    table(f"Peak memory in MB, {LARGEST}", columns, [[*row, f"{start:.2f}"]])


def search(arguments):
    dataset = Dataset.find(arguments.data, LARGEST)
    importing, memory = timed(Memory.from_file, dataset.folder / "tm.tsv.gz", *dataset.languages)
    letters = {}  # RapidFuzz is fastest on strings, so each word becomes one character.

    def spelt(text):
        return "".join(
            letters.setdefault(word, chr(0x10000 + len(letters))) for word in words(text)
        )

    units = [spelt(unit.source.text) for unit in memory]

    def scan(line):
        options = {"scorer": Levenshtein.normalized_similarity, "score_cutoff": 0.5, "limit": 5}
        return process.extract(spelt(line), units, **options)

    lines = sources(dataset, arguments.split)
    memory.search(lines[0])
    scanning, expected = timed(list, map(scan, lines))
    searching, found = timed(list, map(memory.search, lines))
    same = sum(
        [round(min(score, 0.99), 6) for _, score, _ in theirs]
        == [round(min(m.score, 0.99), 6) for m in ours]
        for theirs, ours in zip(expected, found, strict=True)
    )
    times = [f"{1000 * seconds / len(lines):.2f}" for seconds in (scanning, searching)]
    row = [importing, *times, f"{scanning / searching:.0f} ×", f"{same} of {len(lines)}"]
    columns = ["Import and index, s", "RapidFuzz scan, ms", "Search, ms", "Ratio", "Same scores"]
    table(f"Top 5 from 0.5 in {len(units):,} units", columns, [row])


def chosen(arguments, names):
    return [Dataset.find(arguments.data, name) for name in arguments.sets or names]


def main():
    parts = {
        "quality": quality,
        "safety": lambda arguments: table(*safety.measure(arguments)),
        "terms": meaning.terms,
        "swaps": meaning.swaps,
        "edits": meaning.edits,
        "address": meaning.address,
        "speed": speed,
        "host": overheads.host,
        "first-run": overheads.first_run,
        "memory": memory_use,
        "search": search,
        "noise": adaptation.noise,
        "learning": adaptation.learning,
        "alignment": alignment.measure,
        "project": large_project.measure,
        "server": server_benchmark.speed,
        "fairness": fairness.measure,
        "workbench": workbench_speed.measure,
    }
    long_parts = {
        "languages": languages.measure,
        "growth": growth.measure,
        "interfaces": interfaces.measure,
        "tenants": server_benchmark.tenants,
        "soak": server_benchmark.soak,
        "large-search": large_search.measure,
        "opus-shape": opus_shape.measure,
        "ray": scaling.ray,
        "gpu": scaling.gpu,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts | long_parts, default=parts)
    parser.add_argument("--sets", nargs="+", help="for quality and speed")
    parser.add_argument("--split", choices=["test", "dev"], default="test")
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--home", help="a data folder to keep; by default a temporary one")
    parser.add_argument("--minutes", type=float, default=30, help="for soak")
    parser.add_argument("--units", type=int, default=11_700_000, help="for large-search")
    arguments = parser.parse_args()
    packages = ("dejadit", "onnxruntime", "numba", "ctranslate2", "sacrebleu")
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    print(f"{arguments.model}; {core_count()} cores, {platform.machine()}; {versions}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DEJADIT_HOME"] = arguments.home or scratch
        for name in arguments.only:
            (parts | long_parts)[name](arguments)


if __name__ == "__main__":
    main()
