"""Search in 11.7 million units, beside Tantivy's top 500 with re-ranking.

The units are canada's sources, each with up to a third of its words replaced. They go straight
into the index, so the store's own lookup of the five results is not timed.
"""

import multiprocessing
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import tantivy
from measuring import sources, table, timed
from rapidfuzz.distance import Levenshtein
from suite import Dataset

from dejadit.arrays import ints
from dejadit.memory.search import shard as shards
from dejadit.memory.search.index import SHARD_UNITS, Snapshot
from dejadit.text.words import words

QUERIES, SCANNED = 100, 2


def synthesised(real, first, count):
    chance = random.Random(first)
    pool = [word for unit in chance.sample(real, 5000) for word in unit]
    for number in range(first, first + count):
        unit = list(real[number % len(real)])
        for _ in range(
            chance.randint(1, len(unit) // 3 + 1) if number >= len(real) and unit else 0
        ):
            unit[int(chance.random() * len(unit))] = pool[int(chance.random() * len(pool))]
        yield number + 1, unit


def build(folder, real, total, scanned):
    """Both indexes, and by a full scan the true top five of some queries."""
    schema = tantivy.SchemaBuilder().add_text_field(
        "text", stored=True, tokenizer_name="whitespace", index_option="freq"
    )
    (folder / "tantivy").mkdir()
    writer = tantivy.Index(schema.build(), str(folder / "tantivy")).writer(10**9, 1)
    truth = [[] for _ in scanned]
    for first in range(0, total, SHARD_UNITS):
        units = list(synthesised(real, first, min(SHARD_UNITS, total - first)))
        shards.save(shards.build(units), folder / f"shard{first:09}")
        for _, unit in units:
            writer.add_document(tantivy.Document(text=" ".join(unit)))
        truth = [
            best_five(query, (u for _, u in units), best)
            for query, best in zip(scanned, truth, strict=True)
        ]
    writer.commit()
    writer.wait_merging_threads()
    return truth


def best_five(query, units, earlier=()):
    scores = (Levenshtein.normalized_similarity(query, unit, score_cutoff=0.499) for unit in units)
    return sorted([*earlier, *(round(score, 6) for score in scores if score >= 0.5)], reverse=True)[
        :5
    ]


def ours(folder, lines):
    index = Snapshot([shards.load(path) for path in sorted(folder.glob("shard*"))], ints([]), words)
    seconds, found = min(
        timed(lambda: [index.top(line, 5, 0.5) for line in lines]) for _ in range(2)
    )
    usage = psutil.Process().memory_info()
    return (
        seconds,
        [[round(score, 6) for _, score in best] for best in found],
        usage.rss,
        usage.rss - usage.shared,
    )


def theirs(folder, lines):
    index = tantivy.Index.open(str(folder / "tantivy"))
    searcher = index.searcher()

    def search(line):
        terms = [
            tantivy.Query.term_query(index.schema, "text", word, "freq")
            for word in set(words(line))
        ]
        query = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])
        hits = searcher.search(query, 500, count=False).hits
        return best_five(
            words(line), (searcher.doc(address)["text"][0].split() for _, address in hits)
        )

    return min(timed(list, map(search, lines)) for _ in range(2))


def measure(arguments):
    dataset = Dataset.find(arguments.data, "canada")
    real, lines = (
        [words(u.source.text) for u in dataset.memory()],
        sources(dataset, arguments.split)[:QUERIES],
    )
    with tempfile.TemporaryDirectory() as name:
        truth = build(Path(name), real, arguments.units, list(map(words, lines[:SCANNED])))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            seconds, found, resident, private = fresh.submit(ours, Path(name), lines).result()
        other_seconds, other = theirs(Path(name), lines)
    worse, better = np.sum([(b < a, b > a) for a, b in zip(found, other, strict=True)], axis=0)
    rows = [
        [
            "ms a query: ours; Tantivy's",
            f"{1000 * seconds / QUERIES:.0f}; {1000 * other_seconds / QUERIES:.0f}",
        ],
        [
            "The same five as a full scan",
            f"{sum(a == b for a, b in zip(truth, found, strict=False))} of {SCANNED}",
        ],
        ["Tantivy's five are worse; better", f"{worse}; {better}"],
        ["Resident MB; without mapped files", f"{resident / 1e6:,.0f}; {private / 1e6:,.0f}"],
    ]
    table(f"Top 5 from 0.5 in {arguments.units:,} units", ["Measure", "Result"], rows)
