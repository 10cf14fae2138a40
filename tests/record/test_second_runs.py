"""What a run does with an output that people have worked on."""

import json
import shutil
import zipfile

import polib
import pytest
from capitals import run
from conftest import pairs
from samples import docx, unit, xliff

import dejadit
from dejadit import DejaditError, FileOptions, Memory
from dejadit.files.review import merge_review


@pytest.fixture
def again(write, tmp_path):
    """Translates, edits the output, changes the source, and translates again."""

    def again(name, first, edits, second, **options):
        output = tmp_path / "out" / name.replace(".pot", ".po")
        run(write(name, first), output)
        for old, new in edits.items():
            assert old in output.read_text()
            output.write_text(output.read_text().replace(old, new, 1))
        run(write(name, second), output, **options)
        result = output.read_text()
        assert (run(tmp_path / name, output).pending, output.read_text()) == ([], result)
        return result

    return again


A, B, C = "The first step is long.", "Then wait a while for the pump.", "Done at last."
PAGE = f"# Top\n\n{A}\n\n```\n# a comment\n```\n\n{B}\n\n{C}\n"


@pytest.mark.parametrize(
    "edits",
    [
        {A.upper(): "Der *erste* Schritt,\nmit [Link](de.html)."},
        {A.upper(): f"{A.upper()}\n\n> Anmerkung der Übersetzerin."},
        {A.upper(): "THE FIRST STEP.\n\nIS LONG."},
        {"# a comment": "# ein Kommentar", "# TOP": "---\nlang: de\n---\n## Oben"},
        {f"{A.upper()}\n\n": ""},
        {f"{B.upper()}": f"![](bild.png)\n\nVorab ein Wort.\n\n{B.upper()} JA."},
    ],
)
def test_a_page_goes_on_around_any_edit(again, edits):
    expected = PAGE.replace(C, "New.\n\n- More.").upper().replace("A COMMENT", "a comment")
    for old, new in edits.items():
        expected = expected.replace(old, new)
    assert again("a.md", PAGE, edits, PAGE.replace(C, "New.\n\n- More.")) == expected


def test_new_markup_around_a_persons_text_is_taken(again):
    first, second = "<p>See <a href=a>it</a></p>", "<h2>New</h2><p id=x>See <a href=b>it</a></p>"
    assert again("a.html", first, {"SEE": "Siehe"}, second) == (
        "<h2>NEW</h2><p id=x>Siehe <a href=b>IT</a></p>"
    )


def test_a_joined_paragraph_stops_the_run_only_when_half_of_it_changes(again, write, tmp_path):
    edits = {f"{B.upper()}\n\n{C.upper()}": f"{B.upper()} UND {C.upper()}"}
    assert again("a.md", PAGE, edits, PAGE.replace("Top", "Up")).endswith(" UND DONE AT LAST.\n")
    with pytest.raises(DejaditError, match="line 9: this translates two paragraphs"):
        run(write("a.md", PAGE.replace(C, "New.")), tmp_path / "out/a.md")


def test_with_no_record_a_page_is_a_persons_or_stops_the_run(write):
    source, output = write("a.md", "# One\n\nTwo\n"), write("b.md", "# Eins\n\nZwei\n")
    assert run(source, output).pending == []
    run(write("a.md", "# One\n\nThree\n\nTwo\n"), output)
    assert output.read_text() == "# Eins\n\nTHREE\n\nZwei\n"
    with pytest.raises(DejaditError, match="cannot be matched"):
        run(source, write("c.md", "Etwas anderes.\n"))


def test_a_word_file_keeps_a_persons_formatting_and_additions(write, tmp_path):
    def p(text, style=""):
        return f"<w:p><w:r>{style}<w:t>{text}</w:t></w:r></w:p>"

    output = tmp_path / "b.docx"
    run(write("a.docx", docx(p(A) + p(B))), output)
    mine = p("Der erste Schritt ist lang.", "<w:rPr><w:b/></w:rPr>") + p(B.upper()) + p("Notiz")
    write("b.docx", docx(mine))
    run(write("a.docx", docx(p(C) + p(A) + p(B))), output)
    text = zipfile.ZipFile(output).read("word/document.xml").decode()
    assert (mine in text, text.index(C.upper()) < text.index(mine)) == (True, True)


def test_the_record_moves_with_its_folder(again, tmp_path, monkeypatch):
    again("a.md", PAGE, {"TOP": "Oben"}, PAGE)
    moved = shutil.copytree(tmp_path, f"{tmp_path}-moved", ignore=lambda *_: ["home"])
    monkeypatch.setenv("DEJADIT_HOME", f"{moved}/home")
    monkeypatch.chdir(moved)
    memory, _ = Memory.from_files(["a.md", "out/a.md"], "en", "de")
    assert pairs(memory) == [("Top", "Oben")]


def test_keyed_messages_follow_their_sources(again):
    first = json.dumps({"gate": "May open", "list": ["a", "b"], "old": "same"})
    second = json.dumps({"gate": "Never open", "list": ["c", "a"], "new": "same"})
    assert json.loads(again("a.json", first, {'"A"': '"Mein"', "SAME": "Gleich"}, second)) == {
        "gate": "NEVER OPEN",
        "list": ["C", "Mein"],
        "old": "Gleich",
        "new": "Gleich",
    }


def test_an_android_placeholder_that_changes_is_a_change(again):
    text = (
        '<resources xmlns:xliff="x"><string name="a">a <xliff:g>%s</xliff:g></string></resources>'
    )
    assert "%d" in again("strings.xml", text, {}, text.replace("%s", "%d"))


def test_a_correction_outlasts_the_inputs_own_translation(again):
    sheet = "en,de\nSave,Sparen\nOpen,\nOpen,\nQuit,Ende\n"
    edits = {"Sparen": "Sichern", "OPEN": "Öffnen", "Open,OPEN": "Open,Geöffnet"}
    changed = sheet.replace("de\nSave", "de\nNew,\nSave").replace("Ende", "Beenden")
    assert again("a.csv", sheet, edits, changed) == (
        "en,de\nNew,NEW\nSave,Sichern\nOpen,Öffnen\nOpen,Geöffnet\nQuit,Beenden\n"
    )


def test_a_catalogue_keeps_its_header_notes_and_unused_work(again):
    def catalogue(*messages):
        return "\n".join(f'#: a.c:{n}\nmsgid "{m}"\nmsgstr ""\n' for n, m in enumerate(messages))

    edits = {
        '#, fuzzy\nmsgid "a"': 'msgid "a"',
        '#: a.c:1\n#, fuzzy\nmsgid "b"': '# Mine\nmsgid "b"',
        '"Language: de': '"Last-Translator: Me\\n"\n"Language: de',
    }
    found = polib.pofile(again("a.pot", catalogue(*"abc"), edits, catalogue(*"db")))
    assert found.metadata["Last-Translator"] == "Me"
    assert [(m.msgstr, m.obsolete, m.fuzzy) for m in found] == [
        ("D", 0, 1),
        ("B", 0, 0),
        ("A", 1, 0),
    ]
    assert (found[1].tcomment.endswith("Mine"), found[1].occurrences) == (True, [("a.c", "1")])


def test_a_reviewers_note_outlasts_a_change_of_the_input(again):
    edits = {"</trans-unit>": "<note>Gut</note></trans-unit>", "needs-review-translation": "final"}
    result = again("a.xlf", xliff(unit("one")), edits, xliff(unit("three") + unit("one")))
    assert ("<note>Gut</note>" in result, 'state="final"' in result) == (True, True)


def test_drafts_can_be_redone_alone(write):
    path = write("de.po", '#, fuzzy\nmsgid "off"\nmsgstr "an"\n\nmsgid "on"\nmsgstr "ein"\n')
    assert run(path, path, in_place=True).pending == []
    run(path, path, in_place=True, redo_drafts=True)
    assert [message.msgstr for message in polib.pofile(str(path))] == ["OFF", "ein"]


def test_a_catalogue_of_the_source_language_is_a_template(write, tmp_path):
    header = 'msgid ""\nmsgstr "Language: en\\nX: a "\n"b\\n"\n\n'
    run(write("en.po", header + 'msgid "a"\nmsgstr ""\n'), tmp_path / "de.po")
    assert 'msgstr "Language: de\\nX: a "\n"b\\n"' in (tmp_path / "de.po").read_text()


def test_a_sheets_machine_output_stays_known_until_it_is_approved(write, tmp_path):
    sheet = write("s.csv", "en,de\none,\ntwo,zwei\nthree,\n")
    run(sheet, sheet, in_place=True)
    run(sheet, tmp_path / "r.xlf")
    for path in (sheet, tmp_path / "r.xlf", shutil.copy(sheet, tmp_path / "copy.csv")):
        assert pairs(Memory.from_file(path)) == [("two", "zwei")]
    assert dejadit.approve(sheet, lines=[2]) == 1
    assert pairs(Memory.from_file(sheet)) == [("one", "ONE"), ("two", "zwei")]
    run(write("s.csv", sheet.read_text().replace("two", "four")), sheet, in_place=True)
    assert "four,FOUR" in sheet.read_text()


def test_approving_clears_a_files_own_marks(write, tmp_path):
    run(write("a.pot", 'msgid "a"\nmsgstr ""\n'), tmp_path / "de.po")
    assert dejadit.approve(tmp_path / "de.po") == 1
    assert pairs(Memory.from_file(tmp_path / "de.po")) == [("a", "A")]


def test_a_review_holds_sentences_and_both_it_and_an_edit_stay(write, tmp_path):
    source, output = write("g.md", f"{A} *{B}*\n\n{C}\n"), tmp_path / "de.md"
    review = run(source, tmp_path / "r.xlf")
    assert [slot.source.text for slot in review.pending] == [A, B, C]
    run(source, output)
    write("de.md", output.read_text().replace("DONE", "Fertig"))
    text = (tmp_path / "r.xlf").read_text().replace("WAIT", "warten").replace("DONE", "Erledigt")
    report = merge_review(source, write("r.xlf", text), output, FileOptions())
    run(source, output, redo_drafts=True)
    assert (
        output.read_text()
        == f"{A.upper()} *{B.upper().replace('WAIT', 'warten')}*\n\nFertig AT LAST.\n"
    )
    assert (report.merged, report.kept) == (1, [3])


def test_a_lock_with_a_conflict_still_reads(again, tmp_path):
    again("a.json", '{"a": "one", "b": "two"}', {}, '{"a": "one", "b": "two"}')
    *head, first, second = (tmp_path / "dejadit.lock").read_text().splitlines()
    lines = [*head, "<<<<<<< ours", first, "=======", second, ">>>>>>> theirs"]
    (tmp_path / "dejadit.lock").write_text("\r\n".join(lines))
    assert dejadit.approve(tmp_path / "out/a.json") == 2
    (tmp_path / "dejadit.lock").write_text("\n".join([*head, "?"]))
    with pytest.raises(DejaditError, match="is damaged: line 4"):
        dejadit.approve(tmp_path / "out/a.json")
