"""Two Ray workers against one, and the GPU beside CTranslate2 on the same card."""

import os
import subprocess
import sys

import ctranslate2
import numpy as np
import sacrebleu
from measuring import sources, table, timed
from peer import Peer, converted
from suite import Dataset

from dejadit import Options, Translator

# Says when each chunk is done, so that the start-up can be left out.
RAY_RUN = """
import sys, time
from dejadit.cluster.connection import connect
connect("local")
from dejadit.cluster import checkpoints, translator
checkpoints.Checkpoint.save = lambda *_: print(time.monotonic(), file=sys.__stdout__, flush=True)
lines = sys.stdin.read().split("\\n")
translator.ClusterTranslator([], "en", "de", model=sys.argv[1]).translate_batch(lines)
"""
PLAIN_RUN = """
import sys, time, dejadit
translator, lines = dejadit.Translator("en", "de", model=sys.argv[1]), sys.stdin.read().split("\\n")
for start in range(0, 2000, 400):
    translator.translate_batch(lines[start : start + 400])
    print(time.monotonic(), flush=True)
"""


def ray(arguments):
    units = Dataset.find(arguments.data, "libreoffice").memory()
    lines = list(dict.fromkeys(u.source.text for u in units if "\n" not in u.source.text))
    text = "\n".join(np.random.default_rng(0).permutation(lines)[:6400])

    def rate(script, threads, copies=1, skipped=2):
        environment = os.environ | {"DEJADIT_THREADS": str(threads)}
        pipes = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "text": True,
            "env": environment,
        }
        runs = [
            subprocess.Popen([sys.executable, "-c", script, arguments.model], **pipes)
            for _ in range(copies)
        ]
        for run in runs:
            run.stdin.write(text)
            run.stdin.close()
        times = [list(map(float, run.stdout))[skipped - 1 :] for run in runs]
        return sum(400 * (len(each) - 1) / (each[-1] - each[0]) for each in times)

    rates = {"Ray workers": [rate(RAY_RUN, n) for n in (1, 2)]}
    rates["Separate processes"] = [rate(PLAIN_RUN, 1, n, 1) for n in (1, 2)]
    rows = [[name, one, two, f"{two / one:.2f} ×"] for name, (one, two) in rates.items()]
    table("Segments a second", ["", "One", "Two", "Ratio"], rows)


def gpu(arguments):
    engine = ctranslate2.Translator(str(converted(arguments.model)), "cuda", compute_type="float16")
    options, rows = Options(device="cuda"), []
    for name in arguments.sets or ["postgres", "libreoffice", "jrc"]:
        dataset = Dataset.find(arguments.data, name)
        lines, count = (
            sources(dataset, arguments.split),
            sum(len(s.split()) for s in sources(dataset, arguments.split)),
        )
        plain = Translator(*dataset.languages, model=arguments.model, options=options)
        recall = Translator(
            *dataset.languages, memory=dataset.memory(), model=arguments.model, options=options
        )
        peer, warming = Peer(arguments.model, plain.codec, engine), timed(recall.warm)[0]
        engines = (peer.translate, plain.translate_batch, recall.translate_batch)
        peer.batch_size = min(
            (128, 512),
            key=lambda size: (
                setattr(peer, "batch_size", size)
                or min(timed(peer.translate, lines)[0] for _ in "ab")
            ),
        )
        times = np.min([[timed(each, lines)[0] for each in engines] for _ in range(3)], axis=0)
        singles = [[1000 * timed(each, [line])[0] for line in lines[:30]] for each in engines]
        references = [[target for _, target in dataset.pairs(arguments.split)]]
        scores = [
            sacrebleu.corpus_bleu([r.target for r in each(lines)], references).score
            for each in engines[1:]
        ]
        rows.append(
            [
                name,
                *(f"{count / t:,.0f}" for t in times),
                *np.percentile(singles, 90, axis=1).tolist(),
                *scores,
                warming,
            ]
        )
    systems = ["CTranslate2", "No memory", "Warm memory"]
    columns = ["Set", *(f"{s}, words/s" for s in systems), *(f"{s}, p90 ms" for s in systems)]
    table("On the GPU", [*columns, "BLEU, no memory", "BLEU, memory", "`memory warm`, s"], rows)
