"""Dutch to German through English. The first model is scripted, and the second is t5-small."""

import dataclasses

import pytest
from conftest import targets
from scripted import Reply, ScriptedModel

from dejadit import DejaditError, Glossary, Memory, Options, Translator
from dejadit.models.tokenizers.tokenizer import Tokenizer
from dejadit.models.tokenizers.vocabulary import Direction
from dejadit.translation import proof

ENGLISH = {
    "Reinig het filter elke 30 dagen.": "Clean the filter every 30 days.",
    "Reinig het filter elke 90 dagen.": "Clean the filter every 90 days.",
    "Open de rode deur nu.": "Open the red door now.",
    "Bestand X1 heeft %d fouten.": "File X1 has %d errors.",
}


class Dutch(ScriptedModel):
    fingerprint = "dutch"

    def __init__(self, t5):
        way = Direction(["nl"], ["en"], "translate German to English: ")
        vocabulary = dataclasses.replace(t5.tokenizer.vocabulary, directions=[way])
        super().__init__(Tokenizer(vocabulary), *ENGLISH.values())
        self._last = [None]

    def encode(self, sources, matches=()):
        self.asked += map(self._text, sources)
        return self._states.roots(self._state(None, source) for source in sources)

    def _text(self, source):
        return self.tokenizer.decode(source).partition(": ")[2]

    def _state(self, reply, source):
        """Each source has its own reply, in whichever order the workers come."""
        return Reply(ENGLISH[self._text(source)]), len(source), ()


@pytest.fixture
def models(t5):
    return [t5, Dutch(t5)]


@pytest.fixture
def dutch():
    memory = Memory.open("pumps", "nl", "de")
    memory.add("Reinig het filter elke 30 dagen.", "Siebeinsatz alle 30 Tage reinigen.")
    return memory


def test_the_real_pairs_memory_is_followed_and_each_unit_crosses_once(models, dutch):
    for _ in range(2):
        translator = Translator("nl", "de", memory=dutch, model=models)
        result = translator.translate("Reinig het filter elke 90 dagen.")
        assert result.target == "Siebeinsatz alle 90 Tage reinigen."
        assert [m.source for m in result.matches] == ["Reinig het filter elke 30 dagen."]
    assert models[1].asked.count("Reinig het filter elke 30 dagen.") == 1
    assert [report.units for report in translator.warm()] == [1]


def test_tags_placeholders_and_the_real_pairs_glossary_hold(models):
    glossary = Glossary.open("doors", "nl", "de")
    glossary.add("deur", "Pforte")
    texts = ["Open de <b>rode</b> deur nu.", "Bestand {name} heeft %d fouten."]
    door, file = targets(
        Translator("nl", "de", model=models, glossary=glossary).translate_batch(texts)
    )
    assert "<b>rote</b> Pforte" in door
    assert "{name}" in file and "%d Fehler" in file


def test_what_two_models_cannot_do_is_refused(models, dutch):
    with pytest.raises(DejaditError, match="no two of them meet"):
        Translator("nl", "ja", model=models)
    with pytest.raises(DejaditError, match="cannot use the method prompt"):
        Translator("nl", "de", memory=dutch, model=models, options=Options(method="prompt"))
    assert Translator("en", "de", model=models[::-1]).route.models == models[:1]


def test_recall_is_not_used_where_it_does_harm(t5, pump_memory, monkeypatch, caplog):
    monkeypatch.setattr(proof, "failure", lambda *_: "It fails")
    results = [
        Translator(
            "en", "de", memory=pump_memory, model=t5, options=Options(method=method)
        ).translate("Clean the filter every 90 days.")
        for method in ("auto", "recall")
    ]
    assert [result.origin for result in results] == ["plain", "adapted"]
    assert "only exact matches" in caplog.text
