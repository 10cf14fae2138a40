import gzip
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from conftest import pairs

from dejadit import DejaditError, Glossary, Memory
from dejadit.memory.state_cache import StateCache
from dejadit.storage import schema
from dejadit.storage.database import Database

pytestmark = pytest.mark.usefixtures("either_database")


def test_a_unit_keeps_its_context_file_and_time(memory, write):
    path = write("ui.tsv", "Open\tÖffnen\tbutton\n")
    memory.import_file(path)
    (unit,) = Memory.open("test")
    assert (unit.context, unit.file) == ("button", str(path))
    assert abs(unit.added - datetime.now(UTC)) < timedelta(hours=1)


def test_an_import_is_safe_to_repeat(memory, write):
    path = write("a.tsv.gz", gzip.compress(b"a\tb\na\tb\na\tc\na\tc\tcontext\n"))
    first, second = memory.import_file(path), memory.import_file(path)
    assert (first.added, first.duplicates, second.added, second.duplicates) == (3, 1, 0, 4)


@pytest.mark.parametrize("name", ["missing.tsv", "cut.tsv.gz", "empty.tsv", "one.tsv", "a.pdf"])
def test_an_import_is_all_or_nothing(memory, write, tmp_path, name):
    rows = "".join(f"row {number}\tZeile\n" for number in range(5000))
    write("cut.tsv.gz", gzip.compress(rows.encode())[:-20])
    write("empty.tsv", "")
    write("one.tsv", "a single column\n")
    for target in ("test", "new"):
        with pytest.raises(DejaditError, match=name):
            Memory.import_into(target, [write("good.tsv", rows), tmp_path / name], "en", "de")
    assert [(info.name, info.units) for info in Memory.all()] == [("test", 0)]


def test_languages_are_checked(memory):
    assert Memory.open("test", "EN_us", "deu").name == "test"
    with pytest.raises(DejaditError, match="goes from en to de, not en to fr"):
        Memory.open("test", "en", "fr")
    with pytest.raises(DejaditError, match=r"no memory 'other' \(there are: test"):
        Memory.open("other")
    with pytest.raises(DejaditError, match="not a language tag"):
        Memory.open("other", "english", "de")
    Memory.open("chinese", "en", "zh-CN")
    with pytest.raises(DejaditError, match="not en to zh-TW"):
        Memory.open("chinese", "en", "zh-TW")


@pytest.mark.parametrize("pair", [("", "x"), ("x", " "), ("a\x00", "x"), ("x" * 100_001, "x")])
def test_a_bad_unit_is_refused(memory, pair):
    with pytest.raises(DejaditError, match="Cannot add"):
        memory.add(*pair)
    assert len(memory) == 0


def test_memories_are_separate(memory):
    other = Memory.open("../other", "en", "de")
    number = other.add("secret text", "geheim")
    assert memory.search("secret text") == []
    with pytest.raises(DejaditError, match="has no unit"):
        memory.remove(number)
    assert pairs(other) == [("secret text", "geheim")]


def test_deleting_leaves_no_trace(memory, write, home):
    memory.import_file(write("a.tsv", "".join(f"xyzzy {n}\tplugh\n" for n in range(600))))
    memory.states.put({b"key": b"xyzzy"})
    memory.delete()
    assert Memory.all() == []
    assert not list(home.glob("indexes/*"))
    assert not any(b"xyzzy" in path.read_bytes() for path in home.glob("*.db*"))
    with pytest.raises(DejaditError, match="has been deleted"):
        memory.add("a", "b")


def test_writers_do_not_lose_one_anothers_units():
    def add(number):
        return Memory.open("shared", "en", "de").add(f"unit {number}", "x")

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(add, range(40)))) == len(Memory.open("shared")) == 40


def test_editing_undoing_and_glossaries(memory, write):
    memory.import_file(write("a.tsv", "one\teins\ntwo\tzwei\n"))
    first, _ = memory
    memory.edit(first.id, target="Eins")
    assert memory.undo()[1] == 1
    assert pairs(memory) == [("one", "Eins")]
    assert memory.facing("de", "en").search("Eins")[0].target == "one"
    terms = write("terms.csv", "en,de\nvalve,Hahn\npump,Pumpe\n")
    reports = [Glossary.import_into("terms", [terms], None, None) for _ in range(2)]
    assert [(report.added, report.duplicates) for report in reports] == [(2, 0), (0, 2)]
    Glossary.open("terms").remove("pump")
    assert [term.target for term in Glossary.open("terms")] == ["Hahn"]
    assert Glossary.all(tenant="other") == Memory.all(tenant="other") == []


def test_the_migrations_build_the_schema(memory):
    with memory.store.database.read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


def test_a_store_from_a_later_release_is_left_alone(memory, home):
    with memory.store.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(DejaditError, match="newer dejadit"):
        Database(home, os.environ.get("DEJADIT_DATABASE", ""))


def test_the_state_cache_keeps_to_its_limit_by_dropping_the_oldest(home, monkeypatch):
    monkeypatch.setenv("DEJADIT_CACHE_MB", "1")
    cache = StateCache(home, "scope")
    keys = [b"%d" % number for number in range(300)]
    for key in keys:
        cache.put({key: bytes(10_000)})
    kept = cache.get(keys)
    assert 50 < len(kept) < 100
    assert set(kept) == set(keys[-len(kept) :])
    assert StateCache(home, "another").get(keys) == {}


def test_a_damaged_state_cache_starts_again(home):
    (home / "states.db").write_bytes(b"not a database" * 100)
    cache = StateCache(home, "scope")
    assert cache.get([b"key"]) == {}
    cache.put({b"key": b"value"})
    assert cache.get([b"key"]) == {b"key": b"value"}
