import pytest
from conftest import T5, targets

from dejadit import DejaditError, Translator


def test_without_a_memory():
    result = Translator("en", "de", model=T5).translate("The house is small.")
    assert (result.target, result.origin, result.matches) == ("Das Haus ist klein.", "plain", [])
    assert 0.3 < result.confidence < 1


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
