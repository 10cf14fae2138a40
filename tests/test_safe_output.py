"""Placeholders, tags, terms and checks, with the real model."""

import itertools
import json
import re

import numpy as np
import pytest
from conftest import SHARED, T5, needs_shared
from hypothesis import given, settings
from hypothesis import strategies as st

from dejadit import DejaditError, Glossary, Match, Translator
from dejadit.checks.rules import Checker
from dejadit.formats.entry import Languages
from dejadit.methods.attempt import LAST_RESORT
from dejadit.methods.breaches import breaches
from dejadit.methods.projection import Piece, project
from dejadit.text import markup, placeholders
from dejadit.text.restoring import restore
from dejadit.text.segment import Segment
from dejadit.text.stand_ins import protect
from dejadit.text.stems import bare, target_pattern
from dejadit.text.terms import Term, TermFinder
from dejadit.text.words import WORD

EN_DE = Languages("en", "de")


@pytest.fixture
def glossary():
    return Glossary.open("terms", "en", "de")


@pytest.fixture
def bound(memory, glossary):
    return Translator("en", "de", memory=memory, glossary=glossary, model=T5)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Order %1$s ships on %2$s, thanks for waiting", r"%1\$s.*%2\$s.*[Dd]ank"),
        ("Copy <site>_<year>.log to smb://files/logs", r"<site>_<year>\.log .* smb://files/logs"),
        ("Write to me@a.org or run `ls -l`, %(name)s.", r"me@a\.org oder .*`ls -l`.*%\(name\)s"),
        ('<g id="1">Wear eye protection.</g>', r'^<g id="1">[^<]*Augenschutz[^<]*</g>$'),
        ("Pick a size (<b>Large</b>) first.", r"Größe \(<b>\w+</b>\)"),
        ("I have <i>bought</i> a <b>red</b> car.", r"<b>rotes</b> Auto <i>gekauft</i>"),
        ("<b>It is cold. We eat.</b> I <u>read</u>.", r"^<b>Es .*\.</b> Ich <u>lese</u>\.$"),
        ("Delete <code>the file</code> now.", r"<code>the file</code>"),
        ("&Open the file", r"^[^&]*&\w[^&]*Datei[^&]*$|Datei &\w"),
        ("KEEP DOOR CLOSED", r"^[^a-z]*TÜR[^a-z]*$"),
        ("USB", r"^USB$"),
        ("{a}%s: the value is missing", r"^\{a\}%s: "),
        ("Only %d%% of the disk is free.", r"%d%% "),
        ("Yes", r"^Ja$"),
        ("{n, plural, one {# file} other {# files}}", r"one \{# Datei\} other \{# Dateien\}"),
        ("Saved", r"^\w+$"),
        ("Name:\tSize\nTotal ", r"^Name:\tGröße\n\w+ $"),
        (
            "{role, select, owner {You own it} other {Shared with you}}",
            r"^\{role, select, owner \{Sie [\w ]+\} other \{[\w ]*Ihnen[\w ]*\}\}$",
        ),
        (
            "We found {n, plural, =0 {no house} other {# houses in {city}}}.",
            r"^Wir .*\{n, plural, =0 \{kein Haus\} one \{# .*\} other \{# Häuser in \{city\}\}\}",
        ),
    ],
)
def test_what_comes_out(translator, text, pattern):
    result = translator.translate(text)
    assert re.search(pattern, result.target), result.target
    assert result.warnings == []


def test_an_exact_match_is_written_with_the_files_own_codes(translator, memory, write, tmp_path):
    seg = '<tuv xml:lang="{}"><seg>{}<bpt i="1"/>Reset<ept i="1"/>{}</seg></tuv>'
    variants = seg.format("en", "Hold ", "") + seg.format("de", "", " halten")
    memory.import_file(write("a.tmx", f"<tmx><body><tu>{variants}</tu></body></tmx>"))
    units = ('Hold <g id="42">Reset</g>', '<x id="given"/> <x id="family"/>', " ", "42")
    body = "".join(
        f'<trans-unit id="{n}"><source>{u}</source></trans-unit>' for n, u in enumerate(units)
    )
    path = write("a.xlf", f'<xliff version="1.2"><file><body>{body}</body></file></xliff>')
    report = Translator("en", "de", memory=memory).translate_file(
        path, tmp_path / "b.xlf"
    )  # No model.
    assert report.results[0][1].origin == "exact"
    for target in ('<g id="42">Reset</g> halten', *units[1:]):
        assert f">{target}</target>" in (tmp_path / "b.xlf").read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [("30", "90"), ("2019", "7"), ("30", "3"), ("Miller", "Okafor"), ("AB12", "XK7")],
)
def test_a_number_or_name_is_never_the_matchs(translator, memory, old, new):
    tail = ", and the parcel is then returned to the sender at no further cost" * 4
    back = ", und das Paket geht dann kostenlos zurück" * 4
    memory.add(
        f"We hold it under {old} for you{tail}.", f"Wir verwahren es unter {old} für Sie{back}."
    )
    result = translator.translate(f"We hold it under {new} for you{tail}.")
    assert (f" {new} " in result.target, old in result.target) == (True, False)
    assert result.matches[0].score <= 0.99


@pytest.mark.parametrize(
    ("output", "pinned"),
    [
        ("Von 30 auf 5.", ["3"]),
        ("Von 5 auf 3.", ["3", "5"]),
        ("Von 3 auf 3.", ["5"]),
        ("Von 3 auf 5.", []),
    ],
)
def test_a_stale_or_swapped_number_is_a_breach(output, pinned):
    old = "30 to 5" if "30" in output else "5 to 3"
    match = Match(1, f"From {old}.", f"Von {old.replace('to', 'auf')}.", 0.6)
    found = breaches(protect("From 3 to 5.", str.isascii), output, [], [match])
    assert [text for breach in found for text in breach.texts] == pinned


@pytest.mark.parametrize(
    ("target", "numbered", "expected"),
    [("%2$d % von %1$s", True, "%2$d %% von %1$s"), ("%2$d%% von %1$s", False, "%s%% von %d")],
)
def test_a_catalogues_target_is_a_valid_format(target, numbered, expected):
    assert placeholders.as_format("%s at %d percent", target, numbered) == expected


def test_a_placeholder_is_the_inputs_even_against_the_memory(translator, memory):
    memory.add("could not open file %s", "konnte Datei %2$d nicht öffnen")
    result = translator.translate("could not open the file %u")
    assert (placeholders.find(result.target), result.warnings) == (["%u"], [])


@given(st.lists(st.sampled_from(["%s", "%d", "%2$s", "X1", "a", "b."]), min_size=1, max_size=6))
def test_placeholders_are_restored_whatever_the_model_wrote(output):
    source = "a %s and {x} of %d"
    text = restore(protect(source, str.isascii), " ".join(output)).text
    assert (placeholders.in_argument_order(text), text.count("{x}")) == (["%s", "%d"], 1)


@given(
    st.lists(
        st.sampled_from(["<b>", "</b>", "<i>", "</i>", "<br/>", "a", "b", " ", "."]), max_size=14
    ),
    st.text("xy .", max_size=14),
    st.randoms(),
)
def test_every_code_is_projected_once_and_well_nested(parts, target, random):
    source = markup.lift_tags(Segment("".join(parts)))
    shape = (len(WORD.findall(target)), len(WORD.findall(source.text)))
    shares = np.array([random.random() for _ in range(shape[0] * shape[1])], "f").reshape(shape)
    result = project(source, [Piece(source.text, target, shares)] * bool(source.text + target))
    assert (result.text, result.is_nested()) == (target, True)
    assert sorted((c.id, c.kind) for c in result.codes) == sorted(
        (c.id, c.kind) for c in source.codes
    )
    assert all(a.offset <= b.offset for a, b in itertools.pairwise(result.codes))


@pytest.mark.parametrize(
    "label", ["R&D", "Q&A", "Tom & Jo", "a &amp; b", "pg_dump", "~/file", "_a_b"]
)
def test_what_is_no_accelerator(label):
    assert markup.take_accelerator(label) == (label, "")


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
        ("Go to the station.", "Go to the station.", ["untranslated"]),
    ],
)
def test_checks(source, target, checks):
    checker = Checker(EN_DE, TermFinder([[Term("valve", "Hahn")]], EN_DE))
    assert sorted({fault.check for fault in checker(Segment(source), Segment(target))}) == checks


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


numbers = st.lists(st.sampled_from(["1", "2", "12", "a", "Name"]), max_size=4).map(" ".join)


@settings(max_examples=500)
@given(numbers, numbers)
def test_a_copy_of_the_input_breaks_no_rule_whatever_the_match(text, source):
    assert breaches(protect(text, str.isascii), text, [], [Match(1, source, source, 0.5)]) == []
