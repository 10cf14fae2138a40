"""Each remedy, with a model whose slips are scripted."""

from dataclasses import dataclass

import pytest
from scripted import Reply, ScriptedModel

from dejadit import Match, progress
from dejadit.decoding.codec import Codec
from dejadit.guards.base import LAST_RESORT
from dejadit.guards.checker import Checker
from dejadit.methods.base import Plain, PlainPlan
from dejadit.text.languages import Languages
from dejadit.text.terms import Term, TermFinder
from dejadit.translation.engine import Engine
from dejadit.translation.interface import Sentence
from dejadit.translation.ladder import Ladder
from dejadit.translation.repairs import repair

EN_DE = Languages("en", "de")


@dataclass(frozen=True)
class MatchedPlan(PlainPlan):
    match: Match

    def read(self, output, spellings=()):
        return super().read(output, spellings)._replace(matches=[self.match])


@dataclass(frozen=True)
class WithMatch:
    codec: Codec
    match: Match
    rescorer = None

    def plan(self, sentences):
        return [MatchedPlan(self.codec, sentence, self.match) for sentence in sentences]


@pytest.fixture
def run(t5):
    def run(text, *replies, match=None, terms=()):
        """Every reply must be asked for, and no other."""
        model = ScriptedModel(t5.tokenizer, *replies)
        codec, checker = Codec(model, EN_DE), Checker(EN_DE, TermFinder([terms], EN_DE))
        method = WithMatch(codec, Match(1, *match, 0.8)) if match else Plain(codec)
        engine = Engine(Ladder(codec, method, 1, checker))
        (result,) = engine.translate([Sentence(text)], progress.ignore).values()
        assert model.replies == []
        run.asked = model.asked
        return result

    return run


def test_a_sound_output_is_decoded_once(run):
    result = run("Open the door.", "Die Tür öffnen.")
    assert (result.target, result.warnings, run.asked) == (
        "Die Tür öffnen.",
        [],
        ["Open the door."],
    )


@pytest.mark.parametrize(
    ("text", "wrong", "right", "known"),
    [
        (
            "Wait 90 days.",
            "Warte 30 Tage.",
            "Warte 90 Tage.",
            {"match": ("Wait 30 days.", "Warte 30 Tage.")},
        ),
        (
            "Lift 2,800 kg.",
            "Hebe 1.500 kg.",
            "Hebe 2.800 kg.",
            {"match": ("Lift 1,500 kg.", "Hebe 1.500 kg.")},
        ),
        (
            "Ask Mr Smith.",
            "Frag Herrn Miller.",
            "Frag Herrn Smith.",
            {"match": ("Ask Mr Miller.", "Frag Herrn Miller.")},
        ),
        ("Load %s now", "Lade %d jetzt", "Lade %s jetzt", {}),
        (
            "Houses are small.",
            "Häuser sind klein.",
            "Villen sind klein.",
            {"terms": [Term("houses", "Villen")]},
        ),
        (
            "The house is small.",
            "Das Haus ist klein.",
            "Das Heim ist klein.",
            {"terms": [Term("", "Haus", "forbidden")]},
        ),
    ],
)
def test_a_pin_overrules_the_models_choice(run, text, wrong, right, known):
    result = run(text, wrong, Reply(wrong, right), **known)
    assert (result.target, result.warnings) == (right, [])


def test_a_sentence_that_the_model_skips_in_is_halved(run):
    first, second = (
        "We went to the old house by the river in the rain,",
        "and then we all had a long dinner in the big garden.",
    )
    replies = (
        "Wir gingen im Regen zum alten Haus am Fluss,",
        "und dann aßen wir alle lange im großen Garten.",
    )
    result = run(f"{first} {second}", Reply(replies[0], reads=0.4), *replies)
    assert (result.target, run.asked[1:]) == (" ".join(replies), [first, second])


def test_an_output_with_no_words_is_tried_again(run):
    assert run("Open the door.", "...", "Die Tür öffnen.").target == "Die Tür öffnen."


def test_a_retry_hides_what_the_model_may_respell(run):
    result = run("Ask Muñoz now.", "Frag ihn jetzt.", "Frag X1 jetzt.")
    assert (result.target, run.asked) == ("Frag Muñoz jetzt.", ["Ask Munoz now.", "Ask X1 now."])


def test_the_memory_is_dropped_last(run):
    lost, match = "Warte ein paar Tage.", ("Wait a few days.", "Warte ein paar Tage.")
    result = run("Wait 90 days.", lost, lost, "Warte 90 Tage.", match=match)
    assert (result.target, result.origin, result.matches) == ("Warte 90 Tage.", "plain", [])


def test_the_least_faulty_attempt_is_kept_and_repaired(run):
    result = run("Open the door.", Reply("Tür auf", ends=False), "...")
    assert result.target == "Tür auf"
    assert [warning.startswith(LAST_RESORT) for warning in result.warnings] == [True]


def test_the_source_is_kept_where_nothing_helps(run):
    result = run("Open the door.", "...", "...")
    assert (result.target, result.confidence, len(result.warnings)) == ("Open the door.", 0, 1)


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [("Yes", "Ja, ja", "Ja"), ("Who?", "Die die da sind?", "Die die da sind?")],
)
def test_an_echo_is_cut_unless_grammar_needs_it(run, text, output, expected):
    assert run(text, output).target == expected


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("Open the door.", "- öffne die Tür.", "Öffne die Tür."),
        ("- Open the door.", "- Tür öffnen.", "- Tür öffnen."),
        ("4. Open the door.", "Tür öffnen.", "4. Tür öffnen."),
        ("4. Open the door.", "(4) Tür öffnen.", "(4) Tür öffnen."),
    ],
)
def test_a_models_habits_are_mended(source, output, expected):
    assert repair(source, output) == expected
