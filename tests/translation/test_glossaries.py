import re

import pytest
from conftest import SHARED, T5, needs_shared
from hypothesis import given
from hypothesis import strategies as st

from dejadit import DejaditError, Glossary, Translator
from dejadit.guards.base import LAST_RESORT
from dejadit.text.stems import bare, target_pattern
from dejadit.text.terms import Term, TermFinder


@pytest.fixture
def glossary():
    return Glossary.open("terms", "en", "de")


@pytest.fixture
def bound(memory, glossary):
    return Translator("en", "de", memory=memory, glossary=glossary, model=T5)


@pytest.mark.parametrize(
    ("terms", "text", "pattern"),
    [
        ([("customer", "Debitor")], "The customers pay late.", r"Debitor\w* "),
        (
            [("invoice", "Faktura"), ("supplier", "Kreditor")],
            "Send the invoice to the supplier.",
            "Faktura.*Kreditor",
        ),
        ([("create", "anlegen")], "You can create a folder.", r"anleg\w+"),
        ([("house", "Villa"), ("house", "Haus")], "The house is small.", r"^Das Haus ist klein\.$"),
        ([("house", "Haus", "forbidden")], "The house is small.", r"^(?!.*[Hh]aus).* klein"),
        ([("Big House", "", "keep")], "We like the Big House.", "Big House"),
        ([("safety rule", "Compliance-Vorgabe")], "Read the safety rule.", r"^[^-]*-Vorgabe\w*\.$"),
        ([("pepper", "Jalapeño")], "Add the pepper now.", "Jalapeño"),
    ],
)
def test_terms(bound, glossary, terms, text, pattern):
    for term in terms:
        glossary.add(*term)
    result = bound.translate(text)
    assert re.search(pattern, result.target), result.target
    assert result.warnings == []


def test_a_glossary_outranks_an_exact_match(bound, memory, glossary):
    memory.add("Shut the valve slowly.", "Den Hahn behutsam zudrehen.")
    assert bound.translate("Shut the valve slowly.").origin == "exact"
    glossary.add("valve", "Schieber")
    result = bound.translate("Shut the valve slowly.")
    assert (result.origin, "Schieber" in result.target, "Hahn" in result.target) == (
        "adapted",
        True,
        False,
    )
    assert ["breaks the glossary" in warning for warning in result.warnings] == [True]
    assert not any(warning.startswith(LAST_RESORT) for warning in result.warnings)


def test_glossary_commands(cli, write, tmp_path):
    write("a.csv", "Terms\nDE;Forbidden;EN\nHahn;;valve\nVentil;x;valve\nAcme;;Acme\n", "cp1252")
    cli("glossary", "import", "g", "a.csv", "--from", "en", "--to", "de")
    cli("glossary", "add", "g", "seal", "Dichtring")
    cli("glossary", "remove", "g", "valve", "Hahn")
    cli("glossary", "export", "g", "-o", "b.tsv")
    expected = [
        Term("valve", "Ventil", "forbidden"),
        Term("Acme", "", "keep"),
        Term("seal", "Dichtring"),
    ]
    assert list(Glossary.from_file(tmp_path / "b.tsv", "en", "de")) == expected
    assert (
        "Dichtring"
        in cli(
            "translate",
            "--from",
            "en",
            "--to",
            "de",
            "--glossary",
            "g",
            "--model",
            T5,
            stdin="Check the seal.",
        ).stdout
    )
    with pytest.raises(DejaditError, match="goes from en to de"):
        Translator("en", "fr", glossary="g")


@needs_shared
def test_real_glossaries():
    terms = list(Glossary.from_file(SHARED / "formats/tbx/translate5-de-en.tbx", "en", "de"))
    assert {Term("gift", "Geschenk"), Term("gift", "Mitbringsel", "forbidden")} <= set(terms)
    for name, target in (
        *(("tbx/medtronic.tbx", "fr"), ("tbx/v3-basic.tbx", "es"), ("tbx/v3-min.tbx", "es")),
        *(("table/excel-glossary.xlsx", "ja"), ("table/matecat-glossary.csv", "it")),
    ):
        assert len(list(Glossary.from_file(SHARED / "formats" / name, "en", target))) > 3


@given(
    st.lists(
        st.sampled_from(["Compliance", "Art", "der", "Änderung", "E", "3D", "-", " "]), min_size=1
    )
)
def test_a_term_is_always_found_in_itself(parts):
    term = "".join(parts).strip()
    assert target_pattern(term, "de").search(bare(term))


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (("file", "Datei"), "You can file a complaint online."),
        (("order", "Bestellung"), "Restart the app in order to continue."),
        (("window", "Fenster"), "The app runs on Windows."),
        (("check", "Prüfung"), "The check-in opens at noon."),
        (("ship", "Schiff"), "We will ship the parcel today."),
    ],
)
def test_a_term_in_another_sense_is_left_out_with_a_warning(bound, glossary, term, text):
    without = bound.translate(text)
    glossary.add(*term)
    result = bound.translate(text)
    assert result.target == without.target
    assert any(term[1] in warning for warning in result.warnings)


def test_an_exact_match_with_another_sense_of_a_term_stands(bound, memory, glossary):
    memory.add("You can file a complaint.", "Beschwerden können eingereicht werden.")
    glossary.add("file", "Datei")
    result = bound.translate("You can file a complaint.")
    assert (result.target, result.origin) == ("Beschwerden können eingereicht werden.", "exact")


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("provider", "It is provided.", False),
        ("customer", "A custom role.", False),
        ("copy", "Two copies.", True),
        ("stop", "It stopped.", True),
        ("create", "Creating it.", True),
        ("class", "Two classes.", True),
    ],
)
def test_a_term_covers_its_inflections_and_no_other_words(term, text, found):
    assert bool(TermFinder([[Term(term, "x")]], ("en", "de")).uses(text)) is found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Wählen Sie es aus.", True),
        ("Es ist ausgewählt.", True),
        ("Um es auszuwählen", True),
        ("Wählen Sie es.", False),
    ],
)
def test_a_separable_verb_counts_in_its_parts(text, found):
    assert bool(target_pattern("auswählen", "de").search(bare(text))) is found
