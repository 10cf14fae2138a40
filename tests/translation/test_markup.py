"""Placeholders and tags, with the real model."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejadit import Translator
from dejadit.text import markup, placeholders
from dejadit.text.restoring import restore
from dejadit.text.segment import Segment
from dejadit.text.stand_ins import protect
from dejadit.text.words import WORD
from dejadit.translation.markup.projection import AlignedPair, project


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
    result = project(
        source, [AlignedPair(source.text, target, shares)] * bool(source.text + target)
    )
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
