import pytest
from conftest import pairs
from hypothesis import given
from hypothesis import strategies as st

from dejadit import DejaditError, Memory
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
