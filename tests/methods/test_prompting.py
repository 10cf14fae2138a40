import pytest
from conftest import T5

from dejadit import DejaditError, Options, Translator
from dejadit.decoding import batch
from dejadit.methods.prompting.cleaning import clean
from dejadit.methods.prompting.fragments import fragments
from dejadit.methods.prompting.templates import lead
from dejadit.models.runtime.transformer import TransformerRunner
from dejadit.text.words import WORD

INPUT = "She gave us a full account of the traffic accident."
SOURCE = "She gave the police a full account of the incident."
TARGET = "Sie gab der Polizei einen vollständigen Bericht über den Vorfall."
EN, DE = SOURCE[:-1], TARGET[:-1]
TABLE_1 = [
    ("prompt", "directly", f"{EN} .", f"{DE} ."),
    ("prompt", "comma", f"{EN} ,", f"{DE} ,"),
    ("prompt", "semicolon", f"{EN} ;", f"{DE} ;"),
    ("prompt", "conjunction", f"{EN} . And ,", f"{DE} . Und ,"),
    ("prompt", "parenthesis", f"( {EN} . )", f"( {DE} . )"),
    (
        "fragments",
        "parenthesis",
        "( She gave ) ( a full account of the )",
        "( Sie gab ) ( einen vollständigen Bericht über den )",
    ),
]


def prompter(memory, method="prompt", **options):
    return Translator("en", "de", memory=memory, model=T5, options=Options(method, **options))


@pytest.mark.parametrize(("method", "template", "source", "prefix"), TABLE_1)
def test_the_papers_table_1(memory, method, template, source, prefix):
    memory.add(SOURCE, TARGET)
    translator = prompter(memory, method, template=template, threshold=0.5)
    codec = translator.codec
    (plan,) = translator.method.plan([codec.protect(INPUT)])
    read = codec.tokenizer.decode(plan.request.source[len(codec.instruction) :])
    assert WORD.findall(read) == WORD.findall(f"{source} {INPUT}")
    assert WORD.findall(codec.tokenizer.decode(plan.request.prefix)) == prefix.split()

    result = translator.translate(INPUT)
    assert "unfall" in result.target.lower()
    assert not any(trace in result.target for trace in ("Polizei", "(", ")", ";"))


@pytest.mark.parametrize(
    ("text", "template", "language", "expected"),
    [
        ("Done", "directly", "en", "Done. "),
        ("Done?", "directly", "en", "Done? "),
        ("Done?!", "comma", "en", "Done, "),
        ("Fini !", "semicolon", "fr-CA", "Fini ; "),
        ("完成。", "comma", "zh", "完成，"),
        ("完成", "conjunction", "zh", "完成。而且，"),
        ("完了", "parenthesis", "ja", "（完了）"),
        ("تم.", "semicolon", "ar", "تم؛ "),
    ],
)
def test_each_language_has_its_own_marks(text, template, language, expected):
    assert lead(text, template, language) == expected


def test_an_unknown_conjunction_is_an_error():
    with pytest.raises(DejaditError, match="No conjunction is known for gv"):
        lead("x", "conjunction", "gv")


def test_fragments_drop_lone_stop_words_and_edge_punctuation_and_follow_the_source():
    match = ("close the red valve, then pump", "Pumpe dann, das rote Ventil schließen")
    links = [(0, 6), (1, 3), (2, 4), (3, 5), (4, 2), (5, 1), (6, 0)]
    assert fragments("open the blue valve, now pump", match, links, ("en", "de")) == (
        ["valve", "pump"],
        ["Ventil", "Pumpe"],
    )


def test_retrieval_ignores_numbers_and_punctuation_and_keeps_to_the_threshold(memory):
    memory.add("Wait 10, 20 or 30 (days)!", "Warte 10, 20 oder 30 (Tage)!")
    assert prompter(memory, threshold=1).translate("Wait 5 or 6 days").origin == "adapted"
    below = prompter(memory, threshold=0.9).translate("Wait 5 or 6 weeks")
    assert below == prompter(None).translate("Wait 5 or 6 weeks")


def test_the_prefix_takes_one_decoder_pass(memory, monkeypatch):
    memory.add(SOURCE, TARGET)
    translator, fed, advance = prompter(memory), [], TransformerRunner.advance

    def counted(self, states, tokens):
        fed.append(tokens.starts[1])
        return advance(self, states, tokens)

    monkeypatch.setattr(TransformerRunner, "advance", counted)
    monkeypatch.setattr(batch, "CHEAP_LINES", 0)  # A draft would feed more than one token.
    translator.translate(INPUT)
    assert fed[0] > 10
    assert set(fed[1:]) == {1}


@pytest.mark.parametrize(
    ("output", "sentence", "expected"),
    [
        (") Tür zu.", "Shut the door.", "Tür zu."),
        ("(Tür zu.)", "Shut the door.", "Tür zu."),
        ("Tür zu)", "Shut the door", "Tür zu"),
        ("die Tür zu;", "Shut the door", "die Tür zu"),
        ("(Hahn zu.) Tür zu.", "Shut the door.", "Tür zu."),
        ("a) Tür(en) zu (bald)", "a) Shut doors (soon)", "a) Tür(en) zu (bald)"),
        ("Hahn zu.", "Shut the door.", ""),
        ("Hahn zu. Die Tür zu.", "Shut the door.", ""),
        ("Hahn zu!", "Shut the valve!", "Hahn zu!"),
        (").", "Shut the door.", ""),
    ],
)
def test_no_trace_of_the_prompt_is_left(output, sentence, expected):
    assert clean(output, sentence, ("Shut the valve.", "Hahn zu."), "(Hahn zu.) ") == expected
