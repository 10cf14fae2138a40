import shutil

import checkpoints
import pytest
import sacrebleu
from conftest import ROOT, SHARED, T5, needs_shared, shared_pairs

from dejadit import DejaditError, Memory, Options, Translator
from dejadit.decoding.request import Output
from dejadit.methods.recall import carry_over
from dejadit.methods.recall.states import UnitStates
from dejadit.methods.tidying import tidy
from dejadit.text.stand_ins import protect

LINES = (ROOT / "examples" / "manual.txt").read_text().splitlines()


def targets(results):
    return [result.target for result in results]


def test_without_a_memory():
    result = Translator("en", "de", model=T5).translate("The house is small.")
    assert (result.target, result.origin, result.matches) == ("Das Haus ist klein.", "plain", [])
    assert 0.3 < result.confidence < 1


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


def test_a_match_is_not_repeated_for_a_word_that_only_another_unit_has(
    pump_memory, translator, monkeypatch
):
    monkeypatch.setattr(carry_over, "_FALL", float("inf"))  # As with a model that barely notices.
    assert "Haupt" in translator.translate("Open the main valve slowly.").target


def test_a_matchs_word_with_another_ending_is_no_new_word(pump_memory, translator):
    codec, (plan,) = (
        translator.codec,
        translator.method.plan([protect("Check the filter for damage.", str.isascii)]),
    )
    tokens = tuple(codec.tokenizer.target.encode("Dichtringen."))
    output = Output(tokens, support=(-1,) * len(tokens))
    assert plan.revise(output) is not None


def test_an_added_unit_counts_from_the_next_call(translator, memory):
    text = "The warning light flashes when the tank is full."
    assert "leuchte" not in translator.translate(text).target
    for word in ("Störleuchte", "Warnleuchte", "Störleuchte"):
        memory.add(text.replace("full", "empty"), f"Die {word} blinkt, wenn der Tank leer ist.")
        assert translator.translate(text).target == f"Die {word} blinkt, wenn der Tank voll ist."


def test_an_exact_match_needs_no_model():
    memory = Memory.open("manx", "en", "gv")
    number = memory.add("Good morning.", "Moghrey mie.")
    translator = Translator("en", "gv", memory=memory)
    result = translator.translate(" Good morning.  Good morning.\n")
    assert (result.target, result.origin) == (" Moghrey mie.  Moghrey mie.\n", "exact")
    assert [match.id for match in result.matches] == [number]
    with pytest.raises(DejaditError, match="no default model for en to gv"):
        translator.translate("Good night.")


@pytest.mark.parametrize(
    ("text", "target", "origin"),
    [
        ("Print queue ", "Druckschlange ", "exact"),
        ("print queue", "Druckschlange", "adapted"),
        ("PRINT QUEUE", "DRUCKSCHLANGE", "adapted"),
    ],
)
def test_another_case_or_margin_reuses_the_unit(translator, memory, text, target, origin):
    memory.add("Print queue", "Druckschlange")
    result = translator.translate(text)
    assert (result.target, result.origin) == (target, origin)


def test_context_decides_and_else_the_newest_with_a_warning(translator, memory):
    memory.add("Open", "Öffnen", context="button")
    memory.add("Open", "Offen", context="status")
    decided, newest = translator.translate("Open", context="button"), translator.translate("Open")
    assert (decided.target, decided.warnings) == ("Öffnen", [])
    assert (newest.target, len(newest.warnings)) == ("Offen", 1)


def test_the_first_memory_outranks_the_second(memory):
    second = Memory.open("second", "en", "de")
    memory.add("Save", "Sichern")
    second.add("Save", "Speichern")
    second.add("Quit", "Beenden")
    translator = Translator("en", "de", memory=[memory, second])
    assert targets(translator.translate_batch(["Save", "Quit"])) == ["Sichern", "Beenden"]


def test_spacing_and_every_sentence_are_kept(translator):
    sentences = ["It is cold.", "We eat.", "I read.", "She sings.", "They sleep.", "He is old."]
    layout = "  {}  {} {}\n\n{}\t{}\xa0{} \r\n"
    expected = layout.format(*targets(translator.translate_batch(sentences)))
    assert translator.translate(layout.format(*sentences)).target == expected


def test_an_endless_sentence_is_translated_to_its_end(translator):
    text = ", ".join(f"room {number} is free" for number in range(100, 220))
    assert "219" in translator.translate(text).target


@pytest.mark.parametrize("text", ["", "  ", "1,234.50", "👍🏽", "{a} {b}", "---"])
def test_text_without_words_is_copied(translator, text):
    assert translator.translate(text).target == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Backup finished ✅ Nice work 👍🏽", ["✅", "👍🏽"]),
        ("{{cart.total}} is due by {{invoice.date}}", ["{{cart.total}}", "{{invoice.date}}"]),
        ("Mr Muñoz paid ½ of the Acme™ bill…", ["Muñoz", "½", "Acme™", "…"]),
        ("Open C:\\Users\\me or ~/notes if x^2 < 5.", ["C:\\Users\\me", "~/notes", "x^2 < 5"]),
        ("Take 10\xa0mg of it. © 2020", ["10\xa0mg", "© 2020"]),
    ],
)
def test_what_the_model_cannot_spell_is_kept(translator, text, kept):
    result = translator.translate(text)
    assert [part for part in kept if result.target.count(part) != 1] == []
    assert (result.warnings, result.target != text) == ([], True)


def test_a_recalled_token_keeps_the_memorys_spelling():
    memory = Memory.open("french", "en", "fr")
    memory.add("Implementation of section 12:", "Mise en œuvre de l’article 12\xa0:")
    result = Translator("en", "fr", memory=memory, model=T5).translate(
        "Implementation of section 9:"
    )
    assert result.target == "Mise en œuvre de l’article 9\xa0:"


def test_an_output_with_no_words_is_tried_again(translator):
    assert "langsam" in translator.translate("Open the main valve slowly.").target


def test_warm_equals_cold_and_batch_equals_single(pump_memory, translator, home, monkeypatch):
    cold = translator.translate_batch(LINES)
    assert [translator.translate(line) for line in LINES] == cold
    pump_memory.states.clear()
    assert [(report.units, report.left_out) for report in translator.warm()] == [(9, 0)]
    monkeypatch.setattr(UnitStates, "compute", None)
    assert translator.translate_batch(LINES) == cold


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


def test_a_text_file_keeps_its_lines(translator, memory, write, tmp_path):
    memory.add("Size", "Größe")
    source = write("a.txt", "Size\r\n\r\n  Size", "utf-16")
    translator.translate_file(source, tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_bytes() == "Größe\r\n\r\n  Größe".encode()
    with pytest.raises(DejaditError, match="is the input"):
        translator.translate_file(source, source)


def test_languages_that_the_memory_or_model_lacks(memory):
    with pytest.raises(DejaditError, match="goes from en to de, not en to fr"):
        Translator("en", "fr", memory=memory, model=T5)
    with pytest.raises(DejaditError, match="does not translate en to es, only en to de"):
        Translator("en", "es", model=T5)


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


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("Open the door.", "- öffne die Tür.", "Öffne die Tür."),
        ("- Open the door.", "- Tür öffnen.", "- Tür öffnen."),
        ("Yes", "Ja, ja", "Ja"),
        ("4. Open the door.", "Tür öffnen.", "4. Tür öffnen."),
        ("4. Open the door.", "(4) Tür öffnen.", "(4) Tür öffnen."),
    ],
)
def test_a_models_habits_are_mended(source, output, expected):
    assert tidy(source, output) == expected


def test_a_list_number_takes_the_memorys_form_and_hides_no_exact_match(memory, translator):
    things = ["Tür", "Fenster", "Ventil", "Deckel", "Tank", "Filter"]
    for n, thing in enumerate(["door", "window", "valve", "lid", "tank", "filter"]):
        memory.add(f"{n + 1}. The {thing} must be shut.", f"({n + 1}) {things[n]} schließen.")
        memory.add(f"{n + 1}. The {thing} must be open.", f"({n + 1}) {things[n]} öffnen.")
    memory.add("Wait a minute.", "Kurz warten.")
    assert translator.translate("2. The door must be shut.").target == "(2) Tür schließen."
    assert translator.translate("7. Wait a minute.").target == "7. Kurz warten."
