import openpyxl
import pytest
from conftest import pairs
from hypothesis import given
from hypothesis import strategies as st

from dejadit import DejaditError, Glossary, Memory
from dejadit.formats import tsv
from dejadit.formats.entry import Entry
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment

UNITS = [("brake pad", "Bremsbelag"), ('Tap "Go", then wait', "Größe für Tür wählen")]
PLAIN = 'brake pad\tBremsbelag\nTap "Go", then wait\tGröße für Tür wählen\n'
QUOTED = 'brake pad\tBremsbelag\n"Tap ""Go"", then wait"\tGröße für Tür wählen\n'


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.tsv", PLAIN, "utf-8"),
        ("a.tsv", PLAIN, "utf-8-sig"),
        ("a.txt", QUOTED.replace("\n", "\r\n"), "utf-16"),
        ("a.tsv", PLAIN.replace("\n", "\r"), "cp1252"),
        ("a.tsv", "\n\t\n" + PLAIN.replace("\n", "\t\t\n\n"), "utf-8"),
        ("a.tsv", "Our memory\n\nSOURCE\tTarget\n" + PLAIN, "utf-8"),
        ("a.tsv", "English\tGerman\n" + PLAIN, "utf-8"),
        ("a.tsv", "no\tde-DE\ten\n" + "".join(f"1\t{t}\t{s}\n" for s, t in UNITS), "utf-8"),
        ("a.csv", QUOTED.replace("\t", ","), "utf-8"),
        ("a.csv", "sep=;\n" + QUOTED.replace("\t", ";"), "utf-8"),
    ],
)
def test_variants_give_the_same_units(write, name, text, encoding):
    assert pairs(Memory.from_file(write(name, text, encoding), "en", "de")) == UNITS


def test_quotation_marks_in_plain_tsv_are_text(write):
    units = [('"Yes"', '"Ja"'), ('"%s" is open', "x"), ('"open', 'zu"')]
    path = write("a.tsv", "".join(f"{source}\t{target}\n" for source, target in units))
    assert pairs(Memory.from_file(path, "en", "de")) == units


def test_rows_that_cannot_be_used_are_reported(memory, write):
    report = memory.import_file(write("a.tsv", "a\tb\nlonely\nc\td\te\tf\n\tx\n"))
    assert [item.line for item in report.skipped] == [2, 3, 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [("sv\tfi\na\tb\n", "the columns are sv, fi"), ("1\ta\tb\n2\tc\td\n", "holds numbers")],
)
def test_ambiguous_columns_are_named(memory, write, text, message):
    with pytest.raises(DejaditError, match=message):
        memory.import_file(write("a.tsv", text))


def test_an_export_holds_no_formula(memory, tmp_path):
    memory.add("=1+1", "@SUM(A1)")
    memory.add("-v shows more", "+49 30 1234")
    memory.export(tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_text() == "'=1+1\t'@SUM(A1)\n-v shows more\t+49 30 1234\n"


cells = st.one_of(
    st.text("ab1 \t\n\r\"',;=-(ü", min_size=1, max_size=6).filter(str.strip),
    st.sampled_from(["source", "target", "en", "de", "sep=;", "1"]),
)


@given(st.lists(st.tuples(cells, cells, st.just("") | cells), min_size=1, max_size=4))
def test_an_export_reads_back_the_same(tmp_path, rows):
    entries = [Entry(Segment(source), Segment(target), context) for source, target, context in rows]
    tsv.write(tmp_path / "a.tsv", Languages("en", "de"), lambda: entries)
    again = tsv.read(tmp_path / "a.tsv", Languages("en", "de"))
    assert [(entry.source.text, entry.target.text, entry.context) for entry in again] == rows


@pytest.mark.parametrize(
    "text",
    [
        "Key,English (US),German (DE)\nk,Save,Sichern",
        "Deutsch;Englisch\nSichern;Save",
        "Target (de);Source (en)\nSichern;Save",
        "DEU;ENG\nSichern;Save",
        "text_de,text_en,Comment\nSichern,Save,x",
        "ID,Source,German\n1,Save,Sichern",
        "Acme terms,2026\nde,en\nSichern,Save",
    ],
)
def test_headers_as_people_write_them(write, text):
    (unit,) = Memory.from_file(write("a.csv", text), "en", "de")
    assert (unit.source.text, unit.target.text) == ("Save", "Sichern")
    assert unit.context == {"K": "k", "I": "1"}.get(text[0], "")


def test_a_header_that_names_one_side_is_not_read_as_a_unit(write):
    with pytest.raises(DejaditError, match="does not say which columns"):
        Memory.from_file(write("a.csv", "Key,Text\nk,Save"), "en", "de")


def test_every_sheet_is_read_or_named(memory, tmp_path):
    book = openpyxl.Workbook()
    for rows in ([["Read me", "first"]], [["en", "de"], ["a", "b"]], [["de", "en"], ["d", "c"]]):
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    (skipped,) = memory.import_file(tmp_path / "a.xlsx").skipped
    assert (pairs(memory), "sheet 1" in skipped.reason) == ([("a", "b"), ("c", "d")], True)


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ("en,de", "forbidden"),
        *(("en,de,Status", s) for s in ("do not use", "Rejected", "verboten")),
    ],
)
def test_a_forbidden_term_is_never_required(write, header, status):
    path = write("a.csv", f"{header}\nvalve,Klappe,{status}\n")
    assert [term.kind for term in Glossary.from_file(path, "en", "de")] == ["forbidden"]
    with pytest.raises(DejaditError, match="line 2: the status 'hm' is not known"):
        Glossary.from_file(write("a.csv", "en,de,status\nvalve,Klappe,hm\n"), "en", "de")


def test_a_row_in_another_encoding_is_named(memory, write):
    content = "size\tGröße\n".encode() * 30 + "door\tTür\n".encode("cp1252")
    with pytest.raises(DejaditError, match="line 31 is not UTF-8"):
        memory.import_file(write("a.tsv", content))
