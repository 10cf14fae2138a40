import numpy as np
import pytest
from toy import toy_pairs

from dejadit import Memory
from dejadit.formats.entry import checked_entry


def test_bm25_ranks_as_its_formula_does():
    texts = [*dict.fromkeys(s for s, _ in toy_pairs(700)), "valve valve valve pump"]
    memory = Memory.open("ranked", "en", "de")
    with memory.store.database.write() as connection:
        memory.store.insert(connection, (checked_entry(t, "x", "") for t in texts[:-9]), "file")
    memory.index()
    for text in texts[-9:]:  # These lie in a second shard.
        memory.add(text, "x")
    documents = {unit.id: unit.source.text.lower().split() for unit in memory}
    mean = np.mean([len(words) for words in documents.values()])

    def score(query, words):
        total = 0
        for word in query.lower().split():
            holders, count = sum(word in d for d in documents.values()), words.count(word)
            weight = np.log(1 + (len(documents) - holders + 0.5) / (holders + 0.5))
            total += weight * count / (count + 1.2 * (0.25 + 0.75 * len(words) / mean))
        return total

    for query in ("valve", "red red pump now", texts[5]):
        found = [score(query, documents[n]) for n, _ in memory.index().top_bm25(query, 4)]
        assert found == pytest.approx(sorted(score(query, d) for d in documents.values())[:-5:-1])
    assert memory.index().top_bm25("unheard of", 4) == []
