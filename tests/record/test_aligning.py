import pytest
from conftest import ROOT, T5, pairs

from dejadit import Memory, Translator

UNITS = [line.split("\t") for line in (ROOT / "examples/memory.tsv").read_text().splitlines()[1:]]
EN_DE = ("--from", "en", "--to", "de")


def test_folders_of_different_formats_and_paragraphs(cli, write, tmp_path):
    sources, targets = zip(*UNITS, strict=True)
    write(
        "en/a.html",
        f"<h1>Use <b>it</b></h1><p>{' '.join(sources[:5])}</p><p>{' '.join(sources[5:])}",
    )
    write(
        "de/a.de.html",
        "<h1><b>Es</b> nutzen</h1>" + "".join(f"<p>{t}</p>" for t in targets if "30" not in t),
    )
    write("en/b.md", "Alone.")
    done = cli("align", "en", "de", *EN_DE, "--model", T5, "-o", "a.tmx")
    assert "b.md has no counterpart" in done.stderr
    assert "Pairs: 9. Left out: 1." in done.stderr
    memory = Memory.from_file(tmp_path / "a.tmx")
    assert pairs(memory)[1:] == [tuple(unit) for unit in UNITS if "30" not in unit[0]]
    assert next(iter(memory)).target.marked() == "<b>Es</b> nutzen"


@pytest.mark.parametrize("ending", ["md", "txt"])
def test_an_import_takes_a_pair_of_documents(memory, write, ending):
    files = (write(f"{n}.{ending}", "\n\n".join(unit[n] for unit in UNITS)) for n in (0, 1))
    memory.import_file(*files)
    assert pairs(memory) == list(map(tuple, UNITS))


def test_a_paragraphs_sentences_are_reused_and_go_with_it(memory, tmp_path):
    paragraph = tuple(" ".join(side) for side in zip(*UNITS[:3], strict=True))
    number, translator = memory.add(*paragraph), Translator("en", "de", memory=memory)
    result = translator.translate(UNITS[1][0])
    assert (result.target, result.origin) == (UNITS[1][1], "exact")
    memory.export(tmp_path / "a.tsv")
    assert (len(memory), pairs(Memory.from_file(tmp_path / "a.tsv", "en", "de"))) == (
        1,
        [paragraph],
    )
    memory.add(UNITS[1][0], "Neu.")
    assert translator.translate(UNITS[1][0]).target == "Neu."
    memory.remove(number)
    assert memory.search(UNITS[2][0]) == []


def test_a_memory_stored_before_is_read_for_sentences(memory, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("dejadit.memory.sentences.add_sentences", lambda *_: None)
        memory.add(
            "Shut the lid. Then press the red button.", "Deckel zu. Dann den roten Knopf drücken."
        )
    assert Memory.open("test").search("Shut the lid.")[0].target == "Deckel zu."
