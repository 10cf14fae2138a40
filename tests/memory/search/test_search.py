"""Search equals a full scan, whatever has happened to the memory and its index."""

import itertools
import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from dejadit import DejaditError, Memory
from dejadit.arrays import ints
from dejadit.memory.search import index, shard
from dejadit.text.words import words


def scan(units, text, limit, min_score):
    query, ranking = words(text), []
    for number, source in units:
        longer = max(len(query), len(words(source)), 1)
        score = (longer - Levenshtein.distance(query, words(source))) / longer
        if query and score > 0 and score >= min_score:
            ranking.append((number, score))
    return sorted(ranking, key=lambda pair: (-pair[1], -pair[0]))[:limit]


WORDS = "a b c d E e 1 , 東 京"
short = st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join)
long = st.builds(lambda text, times: f"{text} " * times, short, st.sampled_from([1, 1, 9, 70, 300]))


@settings(max_examples=300)
@given(
    st.lists(st.one_of(short, short, long), min_size=1, max_size=60),
    long,
    st.integers(1, 8),
    st.sampled_from([0, 0.1, 0.3, 0.5, 2 / 3, 1]),
    st.sets(st.integers(1, 60)),
    st.integers(1, 60),
)
def test_top_k_equals_a_full_scan(sources, query, limit, min_score, removed, size):
    units = [(number, words(source)) for number, source in enumerate(sources, 1)]
    shards = [shard.build(units[start : start + size]) for start in range(0, len(units), size)]
    snapshot = index.Snapshot(shards, ints(sorted(removed)), words)
    alive = [unit for unit in enumerate(sources, 1) if unit[0] not in removed]
    assert snapshot.top(query, limit, min_score) == scan(alive, query, limit, min_score)


def test_the_index_follows_imports_additions_and_removals(memory, write, monkeypatch):
    monkeypatch.setattr(index, "TAIL_UNITS", 8)
    monkeypatch.setattr(index, "SHARD_UNITS", 40)
    rng, serial = random.Random(0), itertools.count()

    def sentence():
        return " ".join(rng.choices("abcdefgh", k=rng.randint(1, 7)))

    other = Memory.open("test")  # As another process would.
    for _ in range(60):
        writer, action = rng.choice([memory, other]), rng.random()
        if action < 0.2:
            rows = (f"{sentence()}\t{next(serial)}\n" for _ in range(rng.choice([3, 20, 90])))
            writer.import_file(write("units.tsv", "".join(rows)))
        elif action < 0.7 or not len(memory):
            writer.add(sentence(), str(next(serial)))
        else:
            writer.remove(rng.choice([*memory][-5:]).id)
        query, units = sentence(), [(unit.id, unit.source.text) for unit in memory]
        for reader in (memory, other, Memory.open("test")):
            assert reader.index().top(query, 5, 0.2) == scan(units, query, 5, 0.2)


@pytest.fixture
def large(memory, write):
    memory.import_file(write("large.tsv", "".join(f"part {n} is ready\tx\n" for n in range(600))))
    return memory


def test_a_new_unit_leaves_the_files_as_they_are(large, home):
    def files():
        return {path: path.stat().st_mtime_ns for path in home.glob("indexes/**/*.npy")}

    before = files()
    large.add("a new unit", "neu")
    assert Memory.open("test").search("a new unit")[0].target == "neu"
    assert files() == before != {}


@pytest.mark.parametrize("keep", [None, 0, 200])
def test_a_lost_or_cut_off_index_is_built_again(large, home, keep):
    (path,) = home.glob("indexes/**/postings.npy")
    if keep is None:
        shutil.rmtree(home / "indexes")
    else:
        path.write_bytes(path.read_bytes()[:keep])
    assert Memory.open("test").search("part 7 is ready")[0].score == 1


def test_an_index_that_is_newer_than_a_restored_store_is_dropped(memory, write, home):
    memory.store.database.close()
    backup = (home / "memories.db").read_bytes()
    for word in ("old", "new"):
        (home / "memories.db").write_bytes(backup)
        memory = Memory.open("test")
        memory.import_file(write("a.tsv", "".join(f"{word} {word} {n}\tx\n" for n in range(600))))
        memory.store.database.close()
    assert Memory.open("test").search("new new 7 !")[0].source == "new new 7"


@pytest.mark.parametrize(
    ("source", "query"),
    [
        ("请关闭主阀门", "请打开主阀门"),
        ("ファイルを保存します", "ファイルを削除します"),
        ("กรุณาปิดวาล์วหลัก", "กรุณาเปิดวาล์วหลัก"),
    ],
)
def test_languages_written_without_spaces(memory, source, query):
    memory.add(source, "x")
    assert 0.6 < memory.search(query)[0].score < 1


def test_only_the_same_text_scores_one(memory):
    long = "Keep it for 30 days" + " and more" * 200
    for source in ("Print queue", "print queue", long):
        memory.add(source, "x")
    assert [(m.source, m.score) for m in memory.search("Print queue", 1)] == [("Print queue", 1)]
    assert memory.search("PRINT QUEUE")[0].score == 0.99
    assert memory.search(long.replace("30", "90"))[0].score == 0.99


def test_cover_finds_units_for_rare_words_that_the_best_matches_lack(memory):
    for number in range(10):
        memory.add(f"please check the item {number} now", "x")
    rare = memory.add("never use a gasket that is worn or has cracks", "x")
    found = memory.index().top_and_cover("please check the gasket now", 2, 0.3, 3)
    assert found[2] == (rare, pytest.approx(1 / 10))
    assert [score for _, score in found[:2]] == [4 / 6] * 2


@pytest.mark.parametrize("arguments", [("a", 0), ("a", 5, 50), ("a" * 100_001,), ("\udcff",)])
def test_bad_queries_are_refused(memory, arguments):
    with pytest.raises(DejaditError):
        memory.search(*arguments)
