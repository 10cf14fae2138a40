"""Every rating here is synthetic: a rule gives it, and no person."""

import csv
import json

import openpyxl
import pytest

from dejadit import DejaditError
from dejadit.evaluation.ratings import ordinal_alpha, read_ratings
from dejadit.formats import table

LEVELS = {"=good": 4, "fair": 3, "poor": 1}


@pytest.fixture
def export(cli, write, tmp_path):
    def export(ending):
        write("test.tsv", "".join(f"source {n}\t=good {n}\n" for n in range(200)))
        others = []
        for label, word in (("alpha", "fair"), ("beta", "poor"), ("gamma", "poor")):
            write(f"{label}.txt", "".join(f"{word} {n}\n" for n in range(200)))
            others += ["--compare", f"{label}={label}.txt"]
        options = ("--from", "en", "--to", "de", "--format", ending, "-o", "sheets")
        cli("rate", "export", "test.tsv", *others, *options)
        return sorted((tmp_path / "sheets").glob("rater*"))

    return export


def rated(sheet):
    header, *rows = (cells for _, cells in table.read_rows(sheet))
    return [header, *([*row[:3], LEVELS[row[2].split()[0]], 2] for row in rows)]


def test_sheets_are_blind_shuffled_and_scored(export, cli):
    sheets = export("xlsx")
    orders = [[row[2] for row in rated(sheet)[1:]] for sheet in sheets]
    assert orders[0] != orders[1]
    assert sorted(orders[0]) == sorted(orders[2])
    assert len(orders[0]) == 3 * 150  # Two systems agree, and share their rows.
    for sheet in sheets:
        rows, workbook = rated(sheet), openpyxl.load_workbook(sheet)
        assert not any(word in str(rows) for word in ("alpha", "reference"))
        assert {cell.data_type for cell in workbook.active["C"]} == {"s"}
        for line, row in enumerate(rows[1:], 2):
            workbook.active.cell(line, 4, row[3])
            workbook.active.cell(line, 5, row[4])
        workbook.save(sheet)
    ratings = json.loads(cli("rate", "import", "sheets", "--json").stdout)
    means = {system: scales["adequacy"]["value"] for system, scales in ratings["means"].items()}
    assert means == {"alpha": 3, "beta": 1, "gamma": 1, "reference": 4}
    assert (ratings["raters"], ratings["agreement"]) == (3, {"adequacy": 1, "fluency": None})


def test_sheets_are_read_as_spreadsheets_save_them(export):
    sheet = export("csv")[0]
    header, *rows = rated(sheet)

    def save(rows):
        with sheet.open("w", encoding="utf-16", newline="") as file:
            csv.writer(file, delimiter=";").writerows(
                [["Week 1"], [], map(str.upper, header), *rows]
            )

    save([[*row[:3], f"{row[3]},0", ""] for row in sorted(rows)])
    ratings = read_ratings([sheet])
    assert (ratings.means["alpha"]["adequacy"].value, ratings.blank) == (3, 450)
    save([[*rows[0][:3], 5, 1]])
    with pytest.raises(DejaditError, match="line 4: adequacy is '5'"):
        read_ratings([sheet])


def test_an_export_never_overwrites_ratings(export):
    export("csv")
    with pytest.raises(AssertionError, match="may hold ratings"):
        export("csv")


def test_agreement_on_a_case_worked_by_hand():
    # Totals 3, 1, 2 give ranks 1.5, 3.5, 5: observed 2 × 4, expected 2 × (12 + 73.5 + 4.5).
    assert ordinal_alpha([[1, 1], [1, 2], [3, 3], [4]]) == pytest.approx(1 - 5 * 8 / 180)
