"""Whether reading, filling and writing each format grows linearly. No model is used."""

import io
import json
import plistlib
import tempfile
import zipfile
from pathlib import Path

from measuring import table, timed

from dejadit import FileOptions, Result
from dejadit.files.saving import save
from dejadit.files.translating import FileTranslation
from dejadit.text.languages import Languages

USUAL = 2000  # Segments.


def each(template, before="", after=""):
    return lambda numbers: before + "".join(template.replace("@", str(n)) for n in numbers) + after


def slides(numbers):
    def links(kind, target):
        link = f'<Relationship Id="1" Type="x/{kind}" Target="{target}"/>'
        return f"<Relationships>{link}</Relationships>"

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("_rels/.rels", links("officeDocument", "p.xml"))
        archive.writestr("_rels/p.xml.rels", links("slide", "s.xml"))
        archive.writestr("p.xml", '<p xmlns:r="r"><sldId r:id="1"/></p>')
        archive.writestr("s.xml", each("<p><r><t>Text @</t></r></p>", "<s>", "</s>")(numbers))
    return content.getvalue()


SEGMENTS = "<segment><source>Text @</source></segment>"
FILES = {
    "a.yml": each("  k@: Text @\n", "en:\n"),
    "a.properties": each("# Note\nk@ = Text @\n"),
    "a.strings": each('/* Note */\n"k@" = "Text @";\n'),
    "a.stringsdict": lambda ns: plistlib.dumps({f"k{n}": {"other": f"Text {n}"} for n in ns}),
    "a.xcstrings": lambda ns: json.dumps(
        {"sourceLanguage": "en", "strings": {f"Text {n}": {} for n in ns}}
    ),
    "a.resx": each('<data name="k@"><value>Text @</value></data>\n', "<root>", "</root>"),
    "a.vtt": each("00:01.000 --> 00:02.000\nText @.\n\n", "WEBVTT\n\n"),
    "a.md": each("!!! note\n    Text *@*\n\n"),
    "a.mdx": each("<A>\n  Text *@*\n</A>\n\n"),
    "a.pptx": slides,
    "a.json": lambda ns: json.dumps({f"k{n}": "Cancel" for n in ns}),
    "a.html": each("<p>Text @</p>"),
    "a.csv": each("Text @,\n", "en,de\n"),
    "a.po": each('# Note\n# Note\nmsgid "Text @"\nmsgstr ""\n\n'),
    "strings.xml": each('<string name="k@">Text @</string>\n', "<resources>", "</resources>"),
    "one-unit.xlf": each(SEGMENTS, "<xliff version='2.0'><file><unit>", "</unit></file></xliff>"),
}


def run(source, output):
    file = FileTranslation(source, output, Languages("en", "de"), FileOptions())
    for slot in file.pending:
        text = slot.source.text
        file.fill(slot, Result(text, text.upper(), "plain", 0.5, codes=slot.source.codes))
    save([file])


def seconds(name, size):
    """A first run, and a second after half of the segments have been replaced."""
    with tempfile.TemporaryDirectory() as folder:
        source, total = Path(folder, name), 0
        for start in (0, size // 2):
            content = FILES[name](range(start, start + size))
            source.write_bytes(content if isinstance(content, bytes) else content.encode())
            total += timed(run, source, Path(folder, "out", name))[0]
        return total


def measure(arguments):
    rows = ([name, *(f"{seconds(name, n):.2f}" for n in (USUAL, 10 * USUAL))] for name in FILES)
    table("Two runs over a file, in seconds", ["File", f"{USUAL:,} segments", "Ten times"], rows)
