import re
import shutil

import checkpoints
import pytest
import sacrebleu
from conftest import MANUAL, SHARED, T5, needs_shared, pairs, shared_pairs, targets

from dejadit import Memory, Options, Translator
from dejadit.decoding.request import Output
from dejadit.decoding.scoring import along, scores_of
from dejadit.methods.recall.states import UnitStates


@pytest.mark.parametrize("beam", [1, 4])
def test_the_wording_is_the_memorys_and_the_facts_are_the_inputs(pump_memory, beam):
    translator = Translator("en", "de", memory=pump_memory, model=T5, options=Options(beam=beam))
    result = translator.translate("Clean the filter every 90 days.")
    assert (result.target, result.origin) == ("Siebeinsatz alle 90 Tage reinigen.", "adapted")
    assert (result.matches[0].source, result.matches[0].score) == (
        "Clean the filter every 30 days.",
        6 / 7,
    )


@pytest.mark.parametrize(
    ("text", "stale"),
    [("Open the main valve slowly.", "Ablass"), ("Check the filter for damage.", "Dicht")],
)
def test_a_word_that_only_the_match_has_is_not_carried_over(pump_memory, translator, text, stale):
    assert stale not in translator.translate(text).target


@pytest.mark.parametrize("word", ["Dichtring", "Dichtringen"])
@pytest.mark.parametrize(("thing", "own"), [("filter", "den Filter"), ("cable", "das Kabel")])
def test_a_matchs_word_with_any_ending_is_decoded_again(pump_memory, translator, word, thing, own):
    codec = translator.codec
    (plan,) = translator.method.plan([codec.protect(f"Check the {thing} for damage.")])

    def output(text):
        tokens = tuple(codec.tokenizer.target.encode(text))
        scores = tuple(scores_of(along(codec, [plan.request], [tokens]), tokens))
        return Output(tokens, scores, (), (0,) * len(tokens), (True,) * len(tokens), scores)

    def nearest(plan):
        return codec.text((plan.mended or plan.found[0].states).table["token"])

    revising = plan.revise(output(f"{word} auf Schäden prüfen."))
    try:
        assert next(revising).evidence is None  # It may ask for the model's own translation.
        revising.send(output(f"Prüfen Sie {own} auf Schäden."))
    except StopIteration as done:
        revised = done.value
    assert "Dichtring" in nearest(plan)
    assert "Dichtring" not in nearest(revised)  # The unit is mended, or left out.


def test_the_demo_has_the_memorys_terms_in_every_line(pump_memory, translator):
    terms = [
        "Hauptabsperrhahn",
        "Hauptabsperrhahn",
        "Siebeinsatz",
        "Siebeinsatz",
        "Störleuchte",
        "Fachbetrieb",
    ]
    lines = zip(terms, targets(translator.translate_batch(MANUAL)), strict=True)
    assert [line for term, line in lines if term not in line] == []


def test_one_unit_carries_a_term_into_another_sentence(translator, memory):
    memory.add("Sound:", "Klang:")
    assert "Klang" in translator.translate("Assign the sound to the first slide.").target


@pytest.mark.parametrize(
    ("unit", "text", "wanted", "stale"),
    [
        (
            ("The maximum load is 1,500 kg.", "Die Höchstlast beträgt 1.500 kg."),
            "The maximum load is 900 lb.",
            "900 (lb|Pfund)",
            "kg",
        ),
        (
            (
                "The tenant must pay the rent by the third working day.",
                "Der Mieter hat die Miete bis zum dritten Werktag zu zahlen.",
            ),
            "The tenant may pay the rent by the fifth working day.",
            "(kann|darf).*fünften",
            " hat ",
        ),
        (
            ("Shut the main valve.", "Schließen Sie den Hauptabsperrhahn."),
            "Open the main valve slowly.",
            "(?i)(?=.*öffne).*langsam",
            "chließ",
        ),
    ],
)
def test_what_differs_from_the_match_shows(translator, memory, unit, text, wanted, stale):
    memory.add(*unit)
    target = translator.translate(text).target
    assert re.search(wanted, target) and stale not in target, target


def test_a_correction_outweighs_many_older_units(translator, memory, write):
    rooms = {
        "kitchen": "Küche",
        "garage": "Garage",
        "hall": "Halle",
        "shop": "Werkstatt",
        "school": "Schule",
    }
    lines = (
        f"The heater in the {en} is {a}.\tDer Ofen in der {de} ist {b}.\n"
        for en, de in rooms.items()
        for a, b in [("old", "alt"), ("new", "neu"), ("hot", "heiß"), ("small", "klein")]
    )
    memory.import_file(write("old.tsv", "".join(lines)))
    text = "The heater in the kitchen is cold."
    assert translator.translate(text).target == "Der Ofen in der Küche ist kalt."
    memory.add("Please switch the heater off at night.", "Bitte den Heizkörper nachts ausschalten.")
    assert translator.translate(text).target == "Der Heizkörper in der Küche ist kalt."


def test_an_added_unit_counts_from_the_next_call(translator, memory):
    text = "The warning light flashes when the tank is full."
    assert "leuchte" not in translator.translate(text).target
    for word in ("Störleuchte", "Warnleuchte", "Störleuchte"):
        memory.add(text.replace("full", "empty"), f"Die {word} blinkt, wenn der Tank leer ist.")
        assert translator.translate(text).target == f"Die {word} blinkt, wenn der Tank voll ist."


def test_a_recalled_token_keeps_the_memorys_spelling():
    memory = Memory.open("french", "en", "fr")
    memory.add("Implementation of section 12:", "Mise en œuvre de l’article 12\xa0:")
    result = Translator("en", "fr", memory=memory, model=T5).translate(
        "Implementation of section 9:"
    )
    assert result.target == "Mise en œuvre de l’article 9\xa0:"


def test_warm_equals_cold_and_batch_equals_single(pump_memory, translator, home, monkeypatch):
    cold = translator.translate_batch(MANUAL)
    assert [translator.translate(line) for line in MANUAL] == cold
    pump_memory.states.clear()
    assert [(report.units, report.left_out) for report in translator.warm()] == [(9, 0)]
    computed, compute = [], UnitStates.compute
    monkeypatch.setattr(
        UnitStates, "compute", lambda s, new: computed.extend(new) or compute(s, new)
    )
    assert translator.translate_batch(MANUAL) == cold
    assert not set(computed) & set(pairs(pump_memory))  # Only a mended unit is new.


def test_states_of_one_model_never_serve_another(pump_memory, tmp_path):
    def translate(name):
        return Translator("en", "de", memory=pump_memory, model=name).translate("clean the filter")

    checkpoints.marian(tmp_path / "model")
    translate(tmp_path / "model")
    shutil.rmtree(tmp_path / "model")
    checkpoints.marian(tmp_path / "model", big=True)
    after_the_other = translate(tmp_path / "model")
    pump_memory.states.clear()
    assert translate(tmp_path / "model") == after_the_other


@needs_shared
def test_a_real_memory_lifts_the_score():
    sources, references = zip(*shared_pairs("postgres")[:80], strict=True)
    memory = Memory.from_file(SHARED / "data/postgres.en-de/tm.tsv.gz", "en", "de")
    plain, followed = (
        sacrebleu.corpus_bleu(targets(translator.translate_batch(sources)), [references]).score
        for translator in (Translator("en", "de", memory=m, model=T5) for m in (None, memory))
    )
    assert followed > plain + 30


@pytest.mark.parametrize(
    ("source", "needed", "stale"),
    [
        ("Open the door.", "Tür", "hahn"),
        ("Shut the door.", "Tür", "hahn"),
        ("Clean the window every 30 days.", "Fenster", "Sieb"),
        ("Check the cable for damage.", "Kabel", "Pump"),
        ("Replace the filter if it is worn.", "Filter", "Dicht"),
    ],
)
def test_a_small_memory_does_not_put_its_words_for_the_inputs(pump_memory, source, needed, stale):
    target = Translator("en", "de", memory=pump_memory, model=T5).translate(source).target
    assert needed in target
    assert stale not in target
