import csv

import pytest
from conftest import SHARED, needs_shared, pairs
from lxml import etree

from dejadit import DejaditError, Memory


def unit(source, target, extra=""):
    variants = f'<tuv xml:lang="en"><seg>{source}</seg></tuv><tuv xml:lang="de"><seg>{target}</seg>'
    return f"<tu>{extra}{variants}</tuv></tu>\n"


def tmx(*units, prologue='<?xml version="1.0" encoding="UTF-8"?>'):
    body = f"<body>\n{''.join(units)}</body>"
    return f'{prologue}\n<tmx version="1.4"><header srclang="en"/>{body}</tmx>'


CLEAN = tmx(unit("Size", "Größe"), unit("Open", "Öffnen"), unit("Shut", "Schließen"))
UNITS = [("Size", "Größe"), ("Open", "Öffnen"), ("Shut", "Schließen")]


def samples():
    if not SHARED.is_dir():
        return []
    with (SHARED / "formats" / "SOURCES.tsv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["tmx_pair"]]


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("UTF-8", "UTF-16", "utf-16"),
        ("UTF-8", "UTF-8", "utf-16"),
        ("UTF-8", "UTF-16", "utf-8-sig"),
        ("UTF-8", "windows-1252", "cp1252"),
        ("xml:lang", "lang", "utf-8"),
        ('lang="en"', 'lang="EN-gb"', "utf-8"),
        ('lang="de"', 'lang="de_DE"', "utf-8"),
        (' srclang="en"', "", "utf-8"),
        ('srclang="en"', 'srclang="fi"', "utf-8"),
        ('srclang="en"', 'srclang="*all*"', "utf-8"),
        ("<tmx ", '<tmx xmlns="http://www.lisa.org/tmx14" ', "utf-8"),
        ("<?xml", "\r\n<?xml", "utf-8"),
    ],
)
@pytest.mark.parametrize("languages", [("en", "de"), (None, None)])
def test_variants_give_the_same_units(write, old, new, encoding, languages):
    path = write("A.TMX", CLEAN.replace(old, new), encoding)
    assert pairs(Memory.from_file(path, *languages)) == UNITS


def test_a_file_serves_either_direction(write):
    assert pairs(Memory.from_file(write("a.tmx", CLEAN), source="de"))[0] == ("Größe", "Size")


def test_other_languages_are_named(memory, write):
    with pytest.raises(DejaditError, match="Its languages are sv, fi"):
        memory.import_file(write("a.tmx", CLEAN.replace('"en"', '"sv"').replace('"de"', '"fi"')))


def test_a_cut_off_file_changes_nothing(write):
    with pytest.raises(DejaditError, match=r"a\.tmx, line 5"):
        Memory.import_into("new", [write("a.tmx", CLEAN[: CLEAN.index("Schl")])], "en", "de")
    assert Memory.all() == []


@pytest.mark.parametrize("stray", ["\x0b", "\x00", "&#x1F;", "&#1;"])
def test_a_control_character_costs_only_its_unit(memory, write, stray):
    filler = [unit(f"Line {number} &amp; more", "Größe") for number in range(2000)]
    report = memory.import_file(write("a.tmx", tmx(unit(f"a{stray}b", "x"), *filler)))
    assert [(item.line, item.reason) for item in report.skipped] == [
        (3, "it holds a control character")
    ]
    assert pairs(memory) == [(f"Line {number} & more", "Größe") for number in range(2000)]


def test_entities_read_no_file_and_do_not_expand(memory, write):
    secret = write("secret.txt", "password")
    outside = f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    memory.import_file(write("a.tmx", tmx(unit("a &x;", "b"), prologue=outside)))
    assert pairs(memory) == [("a &x;", "b")]
    levels = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    bomb = tmx(unit("&e9;", "b"), prologue=f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{levels}]>')
    with pytest.raises(DejaditError, match="malformed"):
        memory.import_file(write("bomb.tmx", bomb))


def test_codes_are_typed_and_linked_to_their_counterparts(memory, write):
    bold = '<bpt i="{0}" x="7" type="bold">&lt;b></bpt>{1}<ept i="{0}">&lt;/b></ept>'
    source, target = (
        f"Hold {bold.format(1, 'Reset')}<ph>%s</ph>",
        f"<ph>%s</ph>{bold.format(2, 'R')}",
    )
    memory.import_file(write("a.tmx", tmx(unit(source, target))))
    (stored,) = memory
    assert stored.source.text == "Hold Reset"
    assert [(c.offset, c.kind, c.id, c.type, c.data) for c in stored.source.codes] == [
        (5, "open", 1, "bold", "<b>"),
        (10, "close", 1, "", "</b>"),
        (10, "standalone", 2, "", "%s"),
    ]
    assert [code.id for code in stored.target.codes] == [2, 1, 1]


def test_export_keeps_languages_authors_dates_and_properties(write, tmp_path):
    text = tmx(unit("Oui", "Tak", '<note>n</note><prop type="x-client">A &amp; B</prop>'))
    text = text.replace("<tu>", '<tu creationid="ann" creationdate="20200102T030405Z">')
    memory = Memory.from_file(write("a.tmx", text.replace('"en"', '"fr"').replace('"de"', '"pl"')))
    memory.add(" <a>\r\n&", "x", context="button")
    memory.export(tmp_path / "out.tmx")
    root = etree.parse(tmp_path / "out.tmx")
    first = root.find("body/tu")
    assert root.xpath("//header/@srclang | //tu[1]/tuv/@xml:lang") == ["fr", "fr", "pl"]
    assert dict(first.attrib) == {"creationid": "ann", "creationdate": "20200102T030405Z"}
    assert (first.findtext("note"), first.findtext("prop[@type='x-client']")) == ("n", "A & B")
    again = Memory.from_file(tmp_path / "out.tmx")
    assert [(u.source, u.context) for u in again] == [(u.source, u.context) for u in memory]


@needs_shared
@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample["file"])
def test_real_files_import_and_survive_an_export(sample, tmp_path):
    path, languages = SHARED / "formats" / sample["file"], sample["tmx_pair"].split(">")
    memory, report = Memory.import_into("real", [path], *languages)
    assert report.added + report.duplicates == int(sample["tmx_units_with_both_nonblank"])
    memory.export(tmp_path / "out.tmx")
    assert memory.import_file(tmp_path / "out.tmx").added == 0
    again = Memory.from_file(tmp_path / "out.tmx")
    assert [(u.source, u.target) for u in again] == [(u.source, u.target) for u in memory]


def test_an_empty_file_is_an_error(memory, write):
    with pytest.raises(DejaditError, match="holds no translation units"):
        memory.import_file(write("a.tmx", tmx()))
