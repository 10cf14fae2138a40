"""Which of a source's translations counts, by date, direction and region."""

import pytest

from dejadit import DejaditError, Memory, Translator


def tmx(target, date="20240101", language="de"):
    sides = (("en", "Go"), (language, target))
    variants = "".join(f"<tuv xml:lang='{tag}'><seg>{text}</seg></tuv>" for tag, text in sides)
    unit = f"<tu changedate='{date}T000000Z'>{variants}</tu>"
    return f"<tmx><header srclang='en'/><body>{unit}</body></tmx>"


def winner(memory):
    return Translator("en", "de", memory=memory).translate("Go").target


def test_a_later_date_renews_a_duplicate_until_that_is_undone(either_database, write):
    memory = Memory.open("m", "en", "de")
    for year, target in zip((2024, 2025, 2026), "ABA", strict=True):
        memory.import_file(write(f"{year}.tmx", tmx(target, f"{year}0101")))
    assert winner(memory) == "A"
    assert (memory.undo()[1], winner(memory)) == (0, "B")


def test_a_files_last_translation_wins_and_a_repeat_undoes_no_correction(memory, write):
    path = write("a.tsv", "Go\tA\nGo\tB\nGo\tA\n")
    memory.import_file(path)
    assert winner(memory) == "A"
    memory.add("Go", "C")
    memory.import_file(path)
    assert winner(memory) == "C"


@pytest.mark.parametrize("name", ["a.tsv", "a.tmx"])
def test_the_newest_stays_the_newest_through_an_export(memory, tmp_path, name):
    for target in "ABA":
        memory.add("Go", target)
    memory.export(tmp_path / name)
    assert winner(Memory.from_file(tmp_path / name, "en", "de")) == "A"


def test_a_superseded_unit_is_not_read_backwards(memory):
    memory.add("Save it", "Sparen Sie es")
    memory.add("Save it", "Sichern")
    backwards = memory.facing("de", "en")
    assert (backwards.search("Sparen Sie es"), backwards.search("Sichern")[0].score) == ([], 1)


def test_another_regions_unit_is_never_exact(write):
    german, swiss = Memory.open("de", "en", "de-DE"), Memory.open("ch", "en", "de-CH")
    german.add("Street", "Straße")
    swiss.add("Street", "Strasse")
    assert Translator("en", "de-CH", memory=[german, swiss]).translate("Street").target == "Strasse"
    from_file = Memory.from_file(write("a.tsv", "en\tde-DE\nStreet\tStraße\n"), "en", "de-CH")
    for memory in (german, from_file):
        result = Translator("en", "de-CH", memory=memory).translate("Street")
        assert (result.origin, result.warnings) == (
            "adapted",
            ["The match is for de-DE, not de-CH."],
        )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tmx", tmx("Ir", language="pt-PT")),
        ("a.csv", "en,pt-PT\nGo,Ir\n"),
        ("a.po", 'msgid ""\nmsgstr "Language: pt_PT\\n"\n\nmsgid "Go"\nmsgstr "Ir"\n'),
    ],
)
def test_another_regions_file_is_not_imported(write, name, text):
    with pytest.raises(DejaditError, match="is in pt-PT, and the memory is in pt-BR"):
        Memory.open("m", "en", "pt-BR").import_file(write(name, text))
