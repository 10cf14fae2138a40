"""What the model alone invents, drops or spoils, and the form of address."""

import re

import pytest
from conftest import T5, targets

from dejadit import Options, Translator


@pytest.mark.parametrize(
    ("language", "text", "pattern"),
    [
        ("de", "nice", r"^\w+$"),
        ("de", "friendly", r"^\w+$"),
        ("de", "data block %d has wrong seek position", "^Datenblock %d "),
        ("de", "Opening hours", "^Öffnungszeiten$"),
        ("de", "Changes", "^Änderungen$"),
        ("de", "Doctors in Austria use oil.", "Ärzte .*Österreich .*Öl"),
        ("de", "%d files were copied", "^%d Dateien "),
        ("fr", "We apologize.", "^Nous nous excusons"),
        ("fr", "That is naive.", "naïf"),
    ],
)
def test_the_model_alone(language, text, pattern):
    result = Translator("en", language, model=T5).translate(text)
    assert re.search(pattern, result.target) and not result.warnings, result


@pytest.mark.parametrize("mark", "\xad\u200b\u2060")
def test_an_invisible_mark_inside_a_word_changes_nothing(translator, memory, mark):
    memory.add("The government decides.", "Das Kabinett beschließt.")
    for text in ("The government decides.", "The <b>government</b> is new."):
        clean, marked = translator.translate_batch([text, text.replace("ment", f"{mark}ment")])
        assert (marked.target, marked.confidence) == (clean.target, clean.confidence)
        assert mark in marked.source


YOU = ["Can you send me your address?", "You need a new key.", "Where do you live?"]


@pytest.mark.parametrize(
    ("formality", "pattern"), [("auto", r"(?i)\bdu\b"), ("formal", r"\bSie\b")]
)
def test_the_form_of_address_is_the_memorys_unless_one_is_asked_for(memory, formality, pattern):
    memory.add("Thanks, that was kind of you.", "Danke, das war nett von dir.")
    translator = Translator(
        "en", "de", memory=memory, model=T5, options=Options(formality=formality)
    )
    assert [t for t in targets(translator.translate_batch(YOU)) if not re.search(pattern, t)] == []


def test_an_exact_match_in_the_other_form_stays_and_is_flagged(memory):
    memory.add("You are late.", "Du bist zu spät.")
    result = Translator("en", "de", memory=memory, options=Options(formality="formal")).translate(
        "You are late."
    )
    assert (result.target, len(result.warnings)) == ("Du bist zu spät.", 1)
