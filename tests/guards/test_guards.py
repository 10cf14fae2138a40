import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejadit import Match
from dejadit.guards import numbers, stale
from dejadit.guards.base import Pair
from dejadit.guards.checker import Checker
from dejadit.text import address
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment
from dejadit.text.terms import Term, TermFinder

EN_DE = Languages("en", "de")


@pytest.mark.parametrize(
    ("output", "pinned"),
    [
        ("Von 30 auf 5.", ["3"]),
        ("Von 5 auf 3.", ["3", "5"]),
        ("Von 3 auf 3.", ["5"]),
        ("Von 3 auf 5.", []),
    ],
)
def test_a_stale_or_swapped_number_is_a_fault(output, pinned):
    old = "30 to 5" if "30" in output else "5 to 3"
    match = Match(1, f"From {old}.", f"Von {old.replace('to', 'auf')}.", 0.6)
    found = numbers.find(Pair(Segment("From 3 to 5."), Segment(output), EN_DE, matches=[match]))
    assert [text for fault in found for text in fault.wanted] == pinned


@pytest.mark.parametrize(
    ("source", "target", "checks"),
    [
        ("Do not open %s <b>now</b>.", "%s <b>jetzt</b> nicht öffnen.", []),
        ("It costs 1,500.50 at 3 pm.", "Es kostet 1.500,50 um 15 Uhr.", []),
        ("The main valves are not valid.", "Die Haupthähne sind ungültig.", []),
        ("Open %s of %d", "%d von %s öffnen", ["codes"]),
        ("Open <b>{a}</b>", "{b} öffnen", ["codes"]),
        ("Wait 30 days.", "Warte 90 Tage.", ["numbers"]),
        ("Shut the valve.", "Ventil schließen.", ["terms"]),
        ("Do not smoke here.", "Rauchen Sie hier.", ["negation"]),
        ("Smoke here.", "Rauchen Sie hier nicht.", ["negation"]),
        ("Go to the station and then wait for the train there.", "Geh hin.", ["dropped"]),
        ("Go on.", "Geh nun weiter nun weiter.", ["repeated"]),
        ("Yes", "Ja, ja", ["repeated"]),
        ("Go to the station.", "Go to the station.", ["untranslated"]),
    ],
)
def test_checks(source, target, checks):
    checker = Checker(EN_DE, TermFinder([[Term("valve", "Hahn")]], EN_DE))
    assert sorted({fault.kind for fault in checker(Segment(source), Segment(target))}) == checks


def test_check_finds_a_sensitive_term(cli, write):
    write("a.csv", "en,de\nParking is free.,Parkplätze sind verfügbar.\nYes,Ja\n")
    cli("check", "a.csv")
    done = cli(
        "check",
        "a.csv",
        "--sensitive",
        write("r.tsv", "free\tkostenlos|gratis\n"),
        "--json",
        code=1,
    )
    assert [(f["line"], f["check"]) for f in map(json.loads, done.stdout.splitlines())] == [
        (2, "sensitive")
    ]


facts = st.lists(st.sampled_from(["1", "2", "12", "a", "Name"]), max_size=4).map(" ".join)


@settings(max_examples=500)
@given(facts, facts)
def test_a_copy_of_the_input_breaks_no_rule_whatever_the_match(text, source):
    pair = Pair(Segment(text), Segment(text), EN_DE, matches=[Match(1, source, source, 0.5)])
    assert [*numbers.find(pair), *stale.find(pair)] == []


@pytest.mark.parametrize(
    ("language", "source", "target", "forms"),
    [
        ("de", "You can go.", "Sie können gehen.", ["formal"]),
        ("de", "They can go.", "Sie können gehen.", []),
        ("de", "Open your door.", "Öffnen Sie deine Tür.", ["formal", "informal"]),
        ("de", "Run du in dir", "Starte du in dir", []),
        ("fr", "Open it.", "Ouvrez-le.", ["formal"]),
        ("fr", "The tone of the meeting", "Le ton du rendez-vous chez lui", []),
        ("fr", "I love you.", "Je t'aime.", ["informal"]),
        ("it", "You can go.", "Puoi andare.", []),
    ],
)
def test_forms_of_address(language, source, target, forms):
    assert list(address.marks(source, target, Languages("en", language))) == forms


def found_by(cli, *arguments):
    lines = cli("check", *arguments, "--json", code=1).stdout.splitlines()
    return [(finding["line"], finding["check"]) for finding in map(json.loads, lines)]


def test_check_finds_a_mix_of_forms_in_a_file(cli, write):
    write("a.csv", "en,de\nYou go.,Du gehst.\nYou come.,Sie kommen.\nYou see.,Du siehst.\n")
    assert found_by(cli, "a.csv") == [(3, "address")]
    assert found_by(cli, "a.csv", "--formality", "formal") == [(2, "address"), (4, "address")]


def test_a_memorys_terms_are_listed_and_checked(cli, write, memory):
    for source, target in [("Open", "auf"), ("Shut", "zu"), ("Oil", "ölen")]:
        memory.add(f"{source} the valve", f"Schieber {target}")
    memory.add("The pump", "Die Pumpe")
    cli("memory", "terms", "test", "-o", "terms.csv")
    assert cli("memory", "terms", "test", "--json").stdout.count("\n") == 1
    write("a.csv", "en,de\nTwo valves,Zwei Schieber\nThe valve leaks.,Das Ventil leckt.\n")
    cli("check", "a.csv")
    assert found_by(cli, "a.csv", "--memory", "test") == [(3, "wording")]
    assert found_by(cli, "a.csv", "--glossary", "terms.csv") == [(3, "terms")]
