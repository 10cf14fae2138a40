"""Each format, with a stand-in translator that writes in capitals, so that results are exact."""

import json
import shutil
import subprocess
import zipfile

import openpyxl
import polib
import pytest
from capitals import capitals, run
from conftest import SHARED, needs_shared
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from samples import docx, unit, xliff

from dejadit import DejaditError
from dejadit.formats import documents
from dejadit.formats.documents.base import ReadOptions
from dejadit.formats.registry import BY_ENDING
from dejadit.text import icu, markup
from dejadit.text.segment import Segment

MALFORMED = ("plural-22.xlf", "msgctxt.po")
SAMPLES = [
    path
    for path in sorted((SHARED / "formats").rglob("*.*"))
    if path.suffix in BY_ENDING
    and BY_ENDING[path.suffix].document
    and path.suffix != ".tab"
    and path.parent.name != "formats"
]


@pytest.fixture
def translated(write, tmp_path):
    def translated(name, text, encoding="utf-8", **options):
        run(write(name, text, encoding), tmp_path / f"out-{name}", **options)
        return (tmp_path / f"out-{name}").read_bytes().decode(encoding)

    return translated


def test_xliff_gains_a_marked_target_and_nothing_else_changes(translated):
    source = "Hold <g id='42'>it</g> &amp; <ph id='1'>&lt;br></ph>"
    added = (
        '<target state="needs-review-translation" state-qualifier="mt-suggestion">'
        "HOLD <g id='42'>IT</g> &amp; <ph id='1'>&lt;br></ph></target>"
        '<alt-trans match-quality="86" origin="dejadit"><source>a &lt;b&gt;</source>'
        "<target>c</target></alt-trans>"
        '<note from="dejadit">dejadit: adapted, 86% match, confidence 0.50</note>'
    )
    text = "<!-- é -->\r\n" + xliff(unit(source))
    assert translated("a.xlf", text, "utf-16") == text.replace("</source>", "</source>" + added)


@pytest.mark.parametrize(
    ("rest", "attributes", "first", "again"),
    [
        ("<target state='needs-translation'>go</target>", "", True, True),
        ("<target/>", "", True, True),
        ("<target state='needs-translation'>draft</target>", "", False, True),
        ("<target>go</target>", "", False, True),
        ("<target state='final'>go</target>", "", False, False),
        ("", " translate='no'", False, False),
    ],
)
def test_what_xliff_keeps(translated, rest, attributes, first, again):
    text = xliff(unit("go", rest, attributes))
    assert (">GO<" in translated("a.xlf", text)) == first
    assert (">GO<" in translated("b.xlf", text, retranslate=True)) == again


def test_trados_and_memoq_are_marked_in_their_own_way(translated):
    segments = "<g id='1'><mrk mtype='seg' mid='1'>a</mrk> <mrk mtype='seg' mid='2'>b</mrk></g>"
    targets = "<g id='1'><mrk mtype='seg' mid='1'/> <mrk mtype='seg' mid='2'/></g>"
    defs = "<sdl:seg-defs><sdl:seg id='1'/><sdl:seg id='2' locked='true'/></sdl:seg-defs>"
    rest = f"<seg-source>{segments}</seg-source><target>{targets}</target>{defs}"
    output = translated("a.sdlxliff", xliff(unit("a b", rest), " xmlns:sdl='s'"))
    assert "<mrk mtype='seg' mid='1'>A</mrk> <mrk mtype='seg' mid='2'/>" in output
    assert 'origin="mt" origin-system="dejadit" conf="Draft" percent="86"/>' in output
    output = translated(
        "a.mqxliff", xliff(unit("a", "", " mq:status='NotStarted'"), " xmlns:mq='m'")
    )
    assert 'mq:status="MachineTranslated" mq:percent="86"' in output


def test_a_segmented_unit_with_no_target_gets_each_segment(translated):
    segments = "<mrk mtype='seg' mid='1'>a</mrk> <mrk mtype='seg' mid='2'>b</mrk>"
    output = translated("a.xlf", xliff(unit("a b", f"<seg-source>{segments}</seg-source>")))
    assert output.count(segments.replace(">a<", ">A<").replace(">b<", ">B<") + "</target>") == 1


def test_xliff_2(translated):
    source = "<source>a <pc id='1'>b</pc><mrk id='2' translate='no'>keep</mrk></source>"
    file = f"<file><unit><segment>{source}</segment></unit></file>"
    text = f"<xliff version='2.0' srcLang='en'>{file}</xliff>"
    output = translated("a.xlf", text)
    assert source.replace("source", "target").replace("a ", "A ").replace(">b<", ">B<") in output
    assert 'state="initial" subState="dejadit:adapted-86"' in output
    assert 'trgLang="de"' in output


def test_a_second_run_keeps_corrections_and_translates_what_is_new(write, tmp_path):
    source, output = write("a.xlf", xliff(unit("one"))), tmp_path / "b.xlf"
    run(source, output)
    output.write_text(output.read_text().replace(">ONE<", ">eins<"))
    corrected = output.read_text()
    source.touch()
    assert (run(source, output).pending, output.read_text()) == ([], corrected)
    file = run(write("a.xlf", xliff(unit("three") + unit("one"))), output)
    assert ([slot.source.text for slot in file.pending], ">eins<" in output.read_text()) == (
        ["three"],
        True,
    )


def test_a_second_run_takes_other_changes_of_the_input(write, tmp_path):
    run(write("a.csv", "en,de,note\none,,old\n"), write("b.csv", ""))
    assert run(write("a.csv", "en,de,note\none,,new\n"), tmp_path / "b.csv").pending == []
    assert (tmp_path / "b.csv").read_text() == "en,de,note\none,ONE,new\n"


def test_the_input_is_overwritten_only_when_asked(write):
    path = write("a.xlf", xliff(unit("one")))
    with pytest.raises(DejaditError, match="--in-place"):
        run(path, path)
    run(path, path, in_place=True)
    assert ">ONE<" in path.read_text()


POT = """msgid ""
msgstr ""
"Content-Type: text/plain; charset=CHARSET\\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"

#: a.c:1
#, c-format
msgid "A parcel"
msgid_plural "%d parcels"
msgstr[0] ""
msgstr[1] ""

#, fuzzy
msgid   "Kept é"
msgstr  "as"
"it is"

msgctxt "x"
msgid "Two\\nlines\\n"
msgstr ""
"""


@pytest.mark.parametrize(
    ("language", "forms"),
    [("de", "sp"), ("ru", "cpp"), ("pl", "spp"), ("ar", "pspppp"), ("ja", "p"), ("fr", "cpp")],
)
def test_po_fills_every_plural_form(translated, tmp_path, language, forms):
    output = translated("a.pot", POT, languages=("en", language))
    catalogue = polib.pofile(output)
    texts = {"s": "A PARCEL", "c": "%d PARCEL", "p": "%d PARCELS"}
    assert list(catalogue[0].msgstr_plural.values()) == [texts[form] for form in forms]
    assert (catalogue[0].flags, catalogue[0].tcomment) == (
        ["fuzzy", "c-format"],
        "dejadit: adapted, 86% match, confidence 0.50",
    )
    assert (catalogue[2].msgstr, catalogue.metadata["Language"]) == ("TWO\nLINES\n", language)
    assert POT[POT.index("#, fuzzy") : POT.index("msgctxt")] in output
    if shutil.which("msgfmt"):
        subprocess.run(
            ["msgfmt", "--check", "--use-fuzzy", "-o", "-", tmp_path / "out-a.pot"],
            check=True,
            stdout=subprocess.PIPE,
        )


def test_json_keeps_its_layout_and_merges_by_key(translated, write, tmp_path):
    text = '{\n\t"a": "one",  "n": 1.50,\n\t"g": {\n\t\t"b": "two",\n\t\t"c": ["x\\"y"]\n\t}\n}'
    assert translated("a.json", text) == text.replace("one", "ONE").replace("two", "TWO").replace(
        'x\\"y', 'X\\"Y'
    )
    existing = write("de.json", '{\n  "g": {\n    "b": "zwei"\n  },\n  "old": "alt",\n  "a": ""\n}')
    assert len(run(tmp_path / "a.json", existing).pending) == 2
    merged = {"g": {"b": "zwei", "c": ['X"Y']}, "old": "alt", "a": "ONE", "n": 1.5}
    assert list(json.loads(existing.read_text()).items()) == list(merged.items())


ANDROID = """<resources xmlns:xliff="x">
  <string name="id" translatable="false">key</string>
  <string name="a">it\\'s <b>"a  b"</b>\\n<xliff:g id="n">%s x</xliff:g></string>
  <string name="r">@string/a</string>
  <plurals name="p">
    <item quantity="one">a day</item>
    <item quantity="other">%d days</item>
  </plurals>
</resources>"""


def test_android_strings(translated, write, tmp_path):
    output = translated("strings.xml", ANDROID, languages=("en", "pl"))
    assert """IT\\'S <b>A \\u0020B</b>\\n<xliff:g id="n">%s x</xliff:g>""" in output
    assert ("translatable" in output, "@string/a" in output) == (False, True)
    items = [(item.get("quantity"), item.text) for item in etree.fromstring(output).iter("item")]
    assert items == [("one", "A DAY"), *((form, "%d DAYS") for form in ("few", "many", "other"))]

    mine = (
        '<string name="a">Mein</string><plurals name="p"><item quantity="one">Tag</item></plurals>'
    )
    existing = write("values-de/strings.xml", f"<resources>{mine}</resources>")
    for _ in range(2):
        run(tmp_path / "strings.xml", existing)
    assert "".join(etree.parse(existing).getroot().itertext()) == "MeinTag%d DAYS@string/a"


def test_html(translated):
    def page(change, language):
        return (
            f'<!DOCTYPE html><html lang="{language}"><title>{change("top")}</title>'
            f"<script>if (a<b) go()</script><P CLASS=x>\n {change('see')} <a href='a?b&c' "
            f'title="{change("tip")}">{change("this")} &amp; <img alt="{change("cat")}"></a> '
            f"<code>keep</code><br>{change('more')}\n"
            "<pre>keep</pre><div translate=no><div>a</div>b</div>"
        )

    assert translated("a.html", page(str, "en")) == page(str.upper, "de")


def test_markdown(translated):
    def page(c, soft):
        return (
            f"---\ntitle: {c('a page')}\nid: x\n---\n# {c('top')} #\n\n"
            f"> - [ ] {c('one')} **{c('two')}**{soft}"
            f'[{c("link")}](a.md "t") `keep` ![{c("cat")}][r] 2\\*3  \n>   {c("end")}\n\n'
            f"```\nkeep\n```\n\n| {c('a')} | {c('b')} |\n|---|---|\n| {c('a')} | <http://a.b> |\n\n"
            f"<p>{c('raw')}</p>\n\n[r]: c.png\n"
        )

    assert translated("a.md", page(str, "\n>   ")) == page(str.upper, " ")


def test_srt(translated):
    cue = "{}\r\n00:00:01,000 --> 00:00:02,000\r\n{}\r\n\r\n"
    text = (
        cue.format(1, "one and\r\n<i>two</i>")
        + cue.format(2, "one and\r\ntwo")
        + cue.format(3, "- hi.\r\n- ho.")
    )
    expected = (
        cue.format(1, "ONE AND\r\n<i>TWO</i>")
        + cue.format(2, "ONE AND TWO")
        + cue.format(3, "- HI.\r\n- HO.")
    )
    assert translated("a.srt", text, "utf-16") == expected


@pytest.mark.parametrize(
    ("text", "expected", "options"),
    [
        ('a b,\n"c ""d"", e"\nf,x\n', 'a b,A B\n"c ""d"", e","C ""D"", E"\nf,x\n', {}),
        (
            "Title\n\nid;English;note\r\n1;=a;n\r\n",
            "Title\n\nid;English;note;de\r\n1;=a;n;'=A\r\n",
            {},
        ),
        (
            "k,Text,Mine\n1,a,\n",
            "k,Text,Mine\n1,a,A\n",
            {"source_column": "text", "target_column": "Mine"},
        ),
        ("Key,Text\nk,a\n", "Key,Text,de\nk,a,A\n", {}),
        ("en,de-DE\na,b\n", "en,de-DE,de-CH\na,b,A\n", {"languages": ("en", "de-CH")}),
        ("1,a,b\n", "1,a,b,,A\n", {"source_column": "B", "target_column": "5"}),
    ],
)
def test_csv(translated, text, expected, options):
    assert translated("a.csv", text, **options) == expected


def test_a_sheet_with_unclear_columns_is_refused(translated):
    with pytest.raises(DejaditError, match="--source-column"):
        translated("a.csv", "a,b,c\nd,e,f\n")


def test_xlsx(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["en", "de", "sum"], ["a & b", None, "=1+1"], ["c", "mine"], [404]):
        workbook.active.append(row)
    workbook.active["A2"].font = openpyxl.styles.Font(bold=True)
    workbook.save(tmp_path / "a.xlsx")
    run(tmp_path / "a.xlsx", tmp_path / "b.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx").active
    assert list(sheet.values)[1:] == [
        ("a & b", "A & B", "=1+1"),
        ("c", "mine", None),
        (404, "404", None),
    ]
    assert sheet["B2"].font.bold


def test_docx(write, tmp_path):
    def r(text, style=""):
        return f'<w:r>{style}<w:t xml:space="preserve">{text}</w:t></w:r>'

    def body(c, first):
        deleted = "<w:del><w:r><w:delText>x</w:delText></w:r></w:del>"
        box = f"<w:r><w:pict><w:p>{r(c('box'))}</w:p></w:pict></w:r>"
        link = f"<w:hyperlink w:anchor='a'>{r(c('here'), '<w:rPr><w:b/></w:rPr>')}</w:hyperlink>"
        return f"<w:p><w:pPr/>{first}{link}{box}{deleted}</w:p>"

    run(
        write("a.docx", docx(body(str, r("cli") + "<w:proofErr/>" + r("ck ")))), tmp_path / "b.docx"
    )
    with zipfile.ZipFile(tmp_path / "b.docx") as archive:
        assert body(str.upper, r("CLICK ")) in archive.read("word/document.xml").decode()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlf", '<!DOCTYPE x [<!ENTITY a "b">]>' + xliff(unit("&a;")), "entity of its own"),
        ("a.xlf", xliff(unit("<g id='1'>" * 300)), "nested over 200"),
        ("a.xlf", xliff(unit("a"))[:-9], "line 1: the XML is cut off"),
        ("a.xlf", xliff(unit("a")).replace("'de'", "'fi'"), "a file for en to fi"),
        ("a.json", "[" * 100_000, "nested too deep"),
        ("a.json", "[" * 150 + "]" * 150, "nested over 100"),
        ("a.txt", "a\n" + "b" * 100_001, "line 2: .* the limit is"),
        ("a.docx", lambda: docx("", bytes(101_000_000)), "more than the limit"),
        ("a.xlsx", "text", "no Office file"),
        ("a.pdf", "text", "The formats are"),
    ],
    ids=range(10),
)
def test_bad_and_hostile_files_are_refused(write, tmp_path, name, content, message):
    with pytest.raises(DejaditError, match=message):
        run(write(name, content() if callable(content) else content), tmp_path / f"out-{name}")
    assert not (tmp_path / f"out-{name}").exists()


FRAGMENTS = (
    "<b>|</b>|<p>|<a title='t'>|<br/>|<!--|-->|<pre>|&amp;|&|\n|\n\n|\r\n| |a|Word."
    "|*|**|`|[|](u)|![|# |> |- "
    '|"|,|;|\t|\\|{|}|{n, plural, one {|other {|}}|%s|1\n00:00:01,0 --> 00:00:02,0\n|en|\u2028'
)
noise = st.lists(st.sampled_from(FRAGMENTS.split("|")), max_size=14).map("".join)


@settings(max_examples=600)
@given(
    noise, st.sampled_from(["a.html", "a.md", "a.srt", "a.csv", "a.tsv", "a.txt", "a.json", "a.po"])
)
def test_fuzzed_files_translate_or_are_refused(write, tmp_path, text, name):
    (tmp_path / f"out-{name}").unlink(missing_ok=True)
    wrapped = {
        "a.json": json.dumps({text: [text]}),
        "a.po": f'msgid "{polib.escape(text)}x"\nmsgstr ""',
    }
    try:
        run(write(name, wrapped.get(name, text)), tmp_path / f"out-{name}")
    except DejaditError:
        assert not (tmp_path / f"out-{name}").exists()
    else:
        assert sum(map(str.isalpha, (tmp_path / f"out-{name}").read_text())) >= ("Word" in text) * 4


@settings(max_examples=300)
@given(noise)
def test_fuzzed_markup_and_messages_read_back_as_they_were(text):
    assert markup.lower_tags(markup.lift_tags(Segment(text))) == Segment(text)
    for choice in icu.choices(text):
        assert choice.write(list(choice.branches)) == text[choice.start : choice.end]


@needs_shared
@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_real_files(path, tmp_path):
    """Read back after translation, each slot holds its translation with all of its codes."""
    columns = ("1", "2") if path.parent.name == "table" else (None, None)
    if path.name in MALFORMED:
        with pytest.raises(DejaditError):
            documents.read(ReadOptions(path))
        return
    document = documents.read(ReadOptions(path, columns=columns))
    assert document.save() == path.read_bytes()

    languages = (document.languages[0] or "en", document.languages[1] or "ga")
    output = tmp_path / path.name
    file = run(
        path,
        output,
        languages,
        retranslate=True,
        source_column=columns[0],
        target_column=columns[1],
    )
    again = documents.read(ReadOptions(output, None, languages[1], columns))
    written = {slot.key: slot.target if again.bilingual else slot.source for slot in again.slots}
    expected = {
        slot.key: capitals(slot.source) for slot in file.pending if slot.source.text.strip()
    }
    if path.suffix in (
        ".srt",
        ".vtt",
    ):  # Passages are wrapped anew, so only the whole can be compared.
        written, expected = (
            {"": Segment(" ".join(s.text for s in side.values()))} for side in (written, expected)
        )
    assert expected or all(slot.locked for slot in document.slots)

    def gist(segment):
        return segment.text.split(), [code.kind for code in segment.codes]

    assert {key: gist(written[key]) for key in expected} == {
        k: gist(s) for k, s in expected.items()
    }


def test_a_sheet_with_one_far_cell_is_refused(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = "far"
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(DejaditError, match="spans over"):
        run(tmp_path / "a.xlsx", tmp_path / "b.xlsx")


@pytest.mark.parametrize(
    ("name", "text"), [("a.po", 'msgid "a"\rmsgstr ""\r'), ("a.srt", "1\r0:01 --> 0:02\ra\r")]
)
def test_bare_carriage_returns_end_lines(translated, name, text):
    output = translated(name, text)
    assert ("A" in output, "\n" in output) == (True, False)
