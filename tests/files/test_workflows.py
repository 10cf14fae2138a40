"""Runs over several files, review, and the upkeep of a memory."""

import json
import sqlite3

import pytest
from conftest import T5, pairs
from samples import unit, xliff

from dejadit import DejaditError, Memory, Translator

EN_DE = ("--from", "en", "--to", "de")


def test_a_folder_into_two_languages(cli, write, memory, tmp_path):
    memory.add("Save", "Sichern")
    write("site/a.json", '{"a": "Save", "b": "The house is small."}')
    write("site/deep/b.md", "# The house is small.\n")
    write("site/logo.png", b"\x89PNG\0")
    options = (
        "--from",
        "en",
        "--to",
        "de,fr",
        "--memory",
        "test",
        "--model",
        T5,
        "-o",
        "site/{lang}",
    )
    assert (
        "Translated: 6 (1 exact, 0 adapted, 5 plain; 2 of them"
        in cli("translate", "site", *options).stderr
    )
    assert json.loads((tmp_path / "site/de/a.json").read_text()) == {
        "a": "Sichern",
        "b": "Das Haus ist klein.",
    }
    assert (tmp_path / "site/fr/deep/b.md").read_text() == "# La maison est petite.\n"
    assert "Files: 4. Translated: 0 " in cli("translate", "site", *options).stderr


def test_one_bad_file_stops_the_run_before_anything_is_written(cli, write, tmp_path):
    cli("translate", write("a.md", "Yes"), write("b.json", "{"), *EN_DE, "-o", "out", code=2)
    assert not (tmp_path / "out").exists()


def test_review_goes_out_as_xliff_and_comes_back_into_file_and_memory(cli, write, tmp_path):
    write("a.html", "<p>The <b>house</b> is small.</p><p>Yes</p>")
    cli("translate", "a.html", *EN_DE, "--model", T5, "-o", "review.xlf")
    review = (tmp_path / "review.xlf").read_text().replace("klein", "winzig")
    write("review.xlf", review.replace("needs-review-translation", "signed-off", 1))
    cli("merge", "a.html", "review.xlf", "-o", "de.html")
    assert (tmp_path / "de.html").read_text() == "<p>Das <b>Haus</b> ist winzig.</p><p>Ja</p>"

    report = json.loads(cli("memory", "import", "m", "review.xlf", "--json").stdout)
    assert (report["added"], report["skipped"][0]["reason"]) == (1, "it is not reviewed")
    result = Translator("en", "de", memory=Memory.open("m")).translate_file(
        write("b.md", "The *house* is small."), tmp_path / "c.md"
    )
    assert ((tmp_path / "c.md").read_text(), result.results[0][1].origin) == (
        "Das *Haus* ist winzig.",
        "exact",
    )


def test_a_pair_of_files_imports_by_key(write):
    files = (
        write("en.json", '{"a": "Save", "b": "New"}'),
        write("de.json", '{"c": "x", "a": "Sichern"}'),
    )
    memory, report = Memory.import_into("pair", files, None, None)
    assert (memory.target, pairs(memory), len(report.skipped)) == ("de", [("Save", "Sichern")], 1)
    with pytest.raises(DejaditError, match="Name the translated file after it"):
        memory.import_file(files[0])


def test_a_files_context_chooses_the_translation(memory, write, tmp_path):
    memory.add("Open", "Öffnen", "button")
    memory.add("Open", "Offen", "status")
    path = write("a.xlf", xliff(unit("Open", "", " resname='button'")))
    Translator("en", "de", memory=memory).translate_file(path, tmp_path / "b.xlf")
    assert 'state-qualifier="exact-match">Öffnen<' in (tmp_path / "b.xlf").read_text()


def test_undo_takes_back_the_latest_command_but_not_what_was_confirmed(memory, write):
    memory.import_file(write("a.tsv", "one\teins\n"))
    files = write("b.tsv", "one\teins\ntwo\tzwei\n"), write("c.tsv", "three\tdrei\nfour\tvier\n")
    for _ in range(2):
        Memory.import_into("test", files, None, None)
    memory.add("four", "vier")
    assert memory.undo() == (list(map(str, files)), 0)  # The repeat, which changed nothing.
    assert memory.undo() == (list(map(str, files)), 2)
    assert (pairs(memory), memory.search("two")) == ([("one", "eins"), ("four", "vier")], [])


def test_edit_concordance_and_the_reverse_direction(cli, memory):
    number = memory.add("Shut the valve.", "Ventil schließen.")
    number = int(cli("memory", "edit", "test", number, "--target", "Den HAHN schließen.").stdout)
    assert json.loads(cli("memory", "concordance", "test", "hahn", "--json").stdout)["id"] == number
    assert memory.concordance("hahn", side="source") == []
    backwards = Translator("de", "en", memory=memory)
    assert backwards.translate("Den HAHN schließen.").target == "Shut the valve."
    assert backwards.memories[0].search("Den Hahn öffnen.")[0].target == "Shut the valve."
    backwards.memories[0].add("Ja", "Yes")
    assert pairs(memory)[-1] == ("Yes", "Ja")


def test_analyze(cli, memory, write):
    memory.add("Shut the main valve now.", "x")
    write(
        "a.txt",
        "Shut the main valve now.\nShut the old valve now. Brand new text.\nBrand new text.",
    )
    bands = json.loads(cli("analyze", "a.txt", "--memory", "test", "--json").stdout)["bands"]
    words = {band: count["words"] for band, count in bands.items() if count["words"]}
    assert words == {"100%": 5, "75–84%": 5, "new": 3, "repetitions": 3}


def test_a_store_of_the_first_schema_is_migrated_whole(home, write, cli):
    cli("memory", "import", "test", write("a.tsv", "one\teins\n"), "--from", "en", "--to", "de")
    later = (
        "terms",
        "glossaries",
        "keys",
        "glossary_groups",
        "uploads",
        "segments",
        "jobs",
        "renewals",
    )
    with sqlite3.connect(home / "memories.db") as connection:
        connection.executescript(
            "".join(f"DROP TABLE {table};" for table in later)
            + "ALTER TABLE imports DROP COLUMN batch;"
            "DROP INDEX units_by_parent; DROP INDEX sentences_in_order;"
            "ALTER TABLE units DROP COLUMN parent_id;"
            "ALTER TABLE memories DROP COLUMN split_until;"
            "ALTER TABLE imports DROP COLUMN is_pending;"
            "UPDATE alembic_version SET version_num = '0001'"
        )
    assert pairs(Memory.open("test")) == [("one", "eins")]
    assert Memory.open("test").undo()[1] == 1
