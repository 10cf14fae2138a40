"""What released versions stored still opens, whole. Only ever add to `released/`."""

import shutil

import pytest
from conftest import ROOT, pairs

from dejadit import Glossary, Memory, Translator
from dejadit.server import segment_rows
from dejadit.storage.database import home_database
from dejadit.storage.jobs import JobStore
from dejadit.storage.keys import Keys

RELEASED = ROOT / "tests" / "released"
KEY = "dj_" + "0" * 48


@pytest.mark.parametrize("revision", ["0002", "0003", "0004"])
def test_a_data_folder_opens(home, revision):
    shutil.unpack_archive(RELEASED / f"store-{revision}.tar.gz", home, filter="data")
    memory = Memory.open("pumps")
    assert len(memory) == 11
    assert pairs(memory)[-1] == ("Press Stop.", "Halt drücken.")
    assert memory.search("Open the lid.")[0].target == "Deckel öffnen."
    assert len(memory.concordance("Deckel")[0].target.codes) == 2
    assert [(term.source, term.target) for term in Glossary.open("terms")] == [("valve", "Hahn")]
    if revision >= "0003":
        assert Keys(home_database()).grant(KEY).memories == [memory.store.id]
        (job,) = (jobs := JobStore(home_database())).all("acme")
        assert segment_rows.target_of(jobs.segments(job.id)[0]).text == "Halt drücken."
        assert jobs.content(job.id) == b"Press Stop."
    if revision >= "0004":
        inner = Memory.open("manuals").same_source(["Check the seal."])["Check the seal."]
        assert [unit.target.text for unit in inner] == ["Dichtring prüfen."]
    assert memory.undo()[1] == 1


@pytest.mark.parametrize("architecture", ["rat-sep", "lstm", "smt"])
def test_a_trained_model_of_format_1_opens(tmp_path, architecture):
    shutil.unpack_archive(RELEASED / f"{architecture}-1.tar.gz", tmp_path / "model", filter="data")
    translator = Translator("en", "de", model=tmp_path / "model")
    assert translator.translate("open red valve").target == "öffne rot Ventil"
