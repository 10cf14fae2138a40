import polib
import pytest
from conftest import SHARED, needs_shared, pairs

from dejadit import DejaditError, Memory

CATALOGUE = """msgid ""
msgstr ""
"Language: de\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=2; plural=n != 1;\\n"

msgctxt "button"
msgid "Open"
msgstr "Öffnen"

#, fuzzy
msgid "Draft"
msgstr "Zug"

msgid "Untranslated"
msgstr ""

#~ msgid "Gone"
#~ msgstr "Weg"

msgid "A parcel"
msgid_plural "%d parcels"
msgstr[0] "Ein Paket"
msgstr[1] "%d Pakete"
"""
UNITS = {("Open", "Öffnen"), ("A parcel", "Ein Paket"), ("%d parcels", "%d Pakete")}


@pytest.fixture
def compiled():
    return polib.pofile(CATALOGUE).to_binary()


def test_only_finished_messages_are_imported(write, compiled):
    latin = write("latin.po", CATALOGUE.replace("UTF-8", "ISO-8859-1"), "latin-1")
    for path in (write("a.po", CATALOGUE, "utf-8-sig"), latin, write("a.mo", compiled)):
        memory = Memory.from_file(path)
        assert (memory.source, memory.target, set(pairs(memory))) == ("en", "de", UNITS)
        assert {unit.context for unit in memory} == {"button", ""}


def test_the_plural_rule_says_which_form_is_the_singular(write):
    rule = "nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2"
    text = CATALOGUE.replace("nplurals=2; plural=n != 1", rule) + 'msgstr[2] "many"\n'
    units = [
        (u.source.text, u.target.text, u.context) for u in Memory.from_file(write("a.po", text))
    ]
    assert units[2:] == [("A parcel", "%d Pakete", "[1]"), ("%d parcels", "many", "[2]")]


def test_a_cut_off_catalogue_is_refused(memory, write, compiled):
    for path in (write("a.po", CATALOGUE[:-5]), write("a.mo", compiled[:-4]), write("b.mo", "x")):
        with pytest.raises(DejaditError, match="cut off"):
            memory.import_file(path)


def test_another_language_is_refused(memory, write):
    with pytest.raises(DejaditError, match="a catalogue for sr-Latn"):
        memory.import_file(write("a.po", CATALOGUE.replace("Language: de", "Language: sr@latin")))


@needs_shared
def test_a_real_catalogue_in_a_legacy_encoding():
    memory = Memory.from_file(SHARED / "formats/po/belarusian.po", "en", "be")
    assert any("файл" in target for _, target in pairs(memory))
