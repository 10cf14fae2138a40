import pytest
from conftest import targets

from dejadit import DejaditError, Memory, Translator


def test_an_exact_match_needs_no_model():
    memory = Memory.open("cornish", "en", "kw")
    number = memory.add("Good morning.", "Myttin da.")
    translator = Translator("en", "kw", memory=memory)
    result = translator.translate(" Good morning.  Good morning.\n")
    assert (result.target, result.origin) == (" Myttin da.  Myttin da.\n", "exact")
    assert [match.id for match in result.matches] == [number]
    with pytest.raises(DejaditError, match="no default model for en to kw"):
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


def test_a_list_number_takes_the_memorys_form_and_hides_no_exact_match(memory, translator):
    things = ["Tür", "Fenster", "Ventil", "Deckel", "Tank", "Filter"]
    for n, thing in enumerate(["door", "window", "valve", "lid", "tank", "filter"]):
        memory.add(f"{n + 1}. The {thing} must be shut.", f"({n + 1}) {things[n]} schließen.")
        memory.add(f"{n + 1}. The {thing} must be open.", f"({n + 1}) {things[n]} öffnen.")
    memory.add("Wait a minute.", "Kurz warten.")
    assert translator.translate("2. The door must be shut.").target == "(2) Tür schließen."
    assert translator.translate("7. Wait a minute.").target == "7. Kurz warten."
