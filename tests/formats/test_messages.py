"""The formats of message files, each read back by a parser other than ours where there is one."""

import json
import plistlib
import zipfile

import pytest
import yaml
from capitals import run, sync_in_capitals
from conftest import SHARED, needs_shared, pairs
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import docx

import dejadit
from dejadit import DejaditError, Memory
from dejadit.formats import documents
from dejadit.formats.documents.base import Mark, ReadOptions
from dejadit.text.segment import Segment


@pytest.fixture
def translated(write, tmp_path):
    def translated(name, text, language="de", **options):
        run(write(name, text), tmp_path / "out" / name, ("en", language), **options)
        return (tmp_path / "out" / name).read_bytes().decode()

    return translated


def test_rails(translated):
    text = "en:\n  a: &x it # Note\n  b: *x\n  n: 1\n  s: :day\n  f:\n"
    text += "    one: a file\n    other: '%{count} files'\n"
    assert translated("en.yml", text, "ru") == (
        'ru:\n  a: &x IT # Note\n  b: *x\n  n: 1\n  s: :day\n  f:\n    one: "%{count} FILE"\n'
        + "".join(f"    {form}: '%{{count}} FILES'\n" for form in ("few", "many", "other"))
    )


def test_i18next_gets_every_plural_form_and_identifiers_stay(translated):
    source = {"t": {"n_one": "a day", "n_other": "{{count}} days"}, "type": "generated-index"}
    assert json.loads(translated("a.json", json.dumps(source), "ro")) == {
        "t": {"n_one": "A DAY", "n_few": "{{count}} DAYS", "n_other": "{{count}} DAYS"},
        "type": "generated-index",
    }
    chosen = translated("b.arb", '{"@@locale": "en", "a": "x", "b": "y"}', "pt-BR", keys=("b",))
    assert chosen == '{"@@locale": "pt_BR", "a": "x", "b": "Y"}'


def test_properties(translated):
    text = "# Note\na\\ b = it''s {0} \\\n   caf\\u00e9\nc:it's\n"
    assert translated("a.properties", text) == "# Note\na\\ b = IT''S {0} CAF\\u00c9\nc:IT'S\n"


def plist(forms):
    rule = {
        "NSStringFormatSpecTypeKey": "NSStringPluralRuleType",
        "NSStringFormatValueTypeKey": "d",
    }
    return {"k": {"NSStringLocalizedFormatKey": "%#@n@", "n": rule | forms}}


def test_stringsdict(translated):
    text = plistlib.dumps(plist({"one": "%d day", "other": "%d days"})).decode()
    forms = {"one": "%d DAY"} | dict.fromkeys(("few", "many", "other"), "%d DAYS")
    assert plistlib.loads(translated("a.stringsdict", text, "pl").encode()) == plist(forms)


def test_a_string_catalogue_holds_every_language_and_knows_each_ones_author(
    write, tmp_path, monkeypatch
):
    def unit(text, state):
        return {"stringUnit": {"state": state, "value": text}}

    def catalogue(save, other):
        strings = {
            "Keep": {"shouldTranslate": False},
            "Open": other,
            "Save": {"localizations": save},
        }
        return json.dumps(
            {"sourceLanguage": "en", "strings": strings}, indent=2, separators=(",", " : ")
        )

    mine, draft = {"fr": unit("Garder", "translated")}, "needs_review"
    path = write("A.xcstrings", catalogue(mine, {}))
    sync_in_capitals(monkeypatch)
    dejadit.init(tmp_path, targets=["de", "fr"])
    assert (len(dejadit.sync(tmp_path).changes), dejadit.sync(tmp_path).changes) == (2, [])
    both = {"localizations": dict.fromkeys(("de", "fr"), unit("OPEN", draft))}
    assert path.read_text() == catalogue({"de": unit("SAVE", draft)} | mine, both)
    assert pairs(Memory.from_file(path, "en", "fr")) == [("Save", "Garder")]
    assert dejadit.approve(path, language="de") == 2


WRAPPERS = {
    "a.yml": ["k: x\n", "k: 'x'\n", 'k: "x"\n', "k: {j: x}\n", "k: |-\n  x\n", "k: >-\n  x\n"],
    "a.properties": ["k=x\n", "k x é\n", "k=x {0}\n"],
    "a.strings": ['"k" = "x";', "k = x;"],
    "a.resx": ['<root><data name="k"><value>x</value></data></root>'],
    "a.json": ['{"k": "x"}'],
    "strings.xml": ['<resources><item type="string" name="k">x</item></resources>'],
}
PIECES = [*"ab :#'\"\\\n\t-&<>{}[],=!|@?é😀\u2028", "no", "1", "\\u00e9", "/*", "*/", "]]>"]
noise = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)


@settings(max_examples=500)
@given(
    noise.filter(str.strip), st.sampled_from([(n, t) for n, each in WRAPPERS.items() for t in each])
)
def test_any_translation_reads_back_as_itself(write, text, wrapper):
    path = write(*wrapper)
    document = documents.read(ReadOptions(path))
    text = text.rstrip("\n") + " {0}" * ("{0}" in wrapper[1])
    document.slots[0].fill(Segment(text), Mark("plain", 0, True))
    assert (
        documents.read(ReadOptions(write(path.name, document.save()))).slots[0].source.text == text
    )
    if path.suffix == ".yml":
        assert yaml.safe_load(path.read_bytes())["k"] in (text, {"j": text})


SYNTAX = [
    *PIECES,
    "k",
    '"k" = "v";',
    "k: v\n",
    "  ",
    "\r\n",
    "WEBVTT\n\n00:01 --> 00:02\n",
    "<v A>",
    "</b>",
]
SYNTAX += [
    "!!! a\n",
    ":::a",
    "[^a]:",
    "$$",
    "`",
    "](",
    "<A b={",
    "{{<",
    "---\n",
    "    ",
    "**",
    "import a",
]


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(SYNTAX), max_size=12).map("".join),
    st.sampled_from(["yml", "properties", "strings", "vtt", "md", "mdx", "xcstrings"]),
)
def test_fuzzed_files_translate_twice_alike_or_are_refused(write, tmp_path, text, ending):
    output = tmp_path / f"out.{ending}"
    output.unlink(missing_ok=True)
    try:
        run(write(f"a.{ending}", text), output)
    except DejaditError:
        assert not output.exists()
    else:
        first = output.read_bytes()
        run(tmp_path / f"a.{ending}", output)
        assert output.read_bytes() == first


def test_a_word_files_language_and_tabs(write, tmp_path):
    def body(text, language):
        runs = (
            f'<w:rPr><w:b/><w:lang w:val="{language}"/></w:rPr>'
            f'<w:t xml:space="preserve">{text}</w:t>',
            "<w:rPr><w:webHidden/></w:rPr><w:tab/>",
        )
        return "<w:p>" + "".join(f"<w:r>{run}</w:r>" for run in runs) + "</w:p>"

    run(write("a.docx", docx(body("intro", "en-US"))), tmp_path / "b.docx")
    assert (
        body("INTRO", "de-DE")
        in zipfile.ZipFile(tmp_path / "b.docx").read("word/document.xml").decode()
    )


def test_a_part_to_translate_inside_one_that_is_not(translated):
    page = '<div translate="no">a<p translate="yes">{}</p>c<div>d</div></div><p>{}</p>'
    assert translated("a.html", page.format("b", "e")) == page.format("B", "E")


@pytest.mark.parametrize("name", ["a.rst", "a.toml", "a.ini", "a.py"])
def test_only_known_text_is_prose(translated, name):
    with pytest.raises(DejaditError, match="Cannot translate"):
        translated(name, "text")


@needs_shared
@pytest.mark.parametrize(
    "folder", ["yaml", "properties", "strings", "stringsdict", "resx", "vtt", "mdx"]
)
def test_samples_as_windows_saves_them(write, folder):
    def sources(path):
        return [slot.source.text for slot in documents.read(ReadOptions(path)).slots]

    for path in (SHARED / "formats" / folder).iterdir():
        text = documents.source_text.SourceText.read(path).text.replace("\r\n", "\n")
        for encoding in ("utf-8-sig", "utf-16"):
            assert sources(write(path.name, text.replace("\n", "\r\n"), encoding)) == sources(path)
