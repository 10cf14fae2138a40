"""The one table of file formats. Nothing else looks at a file's ending."""

from dataclasses import dataclass
from pathlib import Path

from dejadit.text.languages import COMMON


@dataclass(frozen=True)
class Format:
    endings: tuple[str, ...]
    document: str = ""  # The module in `documents/` that translates it.
    memory: str = ""  # The module that imports it as a memory.
    exports: bool = False  # Whether that module also writes it.
    keyed: bool = False  # One language a file, so that files come in pairs.
    binary: bool = False
    output_ending: str = ""  # Where a translation's is not its source's.
    found_as: str = "*"  # The names that a search of a folder takes.
    is_often_settings: bool = False  # Then its path must also suggest a language.
    advice: str = ""  # For one that is not translated.


TEXT = Format((".txt", ".text"), "text", "tsv")
TSV = Format((".tsv",), "delimited", "tsv", exports=True)
TAB = Format((".tab",), "text", "tsv", found_as="")
CSV = Format((".csv",), "delimited", "tsv")
XLSX = Format((".xlsx",), "xlsx", "tsv", binary=True)
XLS = Format((".xls",), memory="tsv")
ODS = Format((".ods",), memory="tsv")
XLIFF = Format(
    (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf"), "xliff", "bilingual"
)
MO = Format((".mo",), memory="gettext")
TBX = Format((".tbx",))
_FORMATS = (
    *(TEXT, TSV, TAB, CSV, XLSX, XLS, ODS, XLIFF, MO, TBX),
    Format((".tmx",), memory="tmx", exports=True),
    Format((".po",), "po", "gettext"),
    Format((".pot",), "po", output_ending=".po"),
    Format((".json", ".arb"), "json_messages", "bilingual", keyed=True),
    Format((".xml",), "android", "bilingual", keyed=True, found_as="strings.xml"),
    Format((".html", ".htm", ".xhtml"), "html"),
    Format((".yml", ".yaml"), "yaml_messages", "bilingual", keyed=True, is_often_settings=True),
    Format((".properties",), "properties", "bilingual", keyed=True, is_often_settings=True),
    Format((".strings",), "apple_strings", "bilingual", keyed=True),
    Format((".stringsdict",), "stringsdict", "bilingual", keyed=True),
    Format((".xcstrings",), "xcstrings", "bilingual"),
    Format((".resx", ".resw"), "resx", "bilingual", keyed=True),
    Format((".md", ".markdown"), "markdown"),
    Format((".mdx",), "mdx"),
    Format((".docx",), "docx", binary=True),
    Format((".pptx",), "pptx", binary=True),
    Format((".srt",), "srt"),
    Format((".vtt",), "vtt"),
    Format((".rst",), advice="Translate the PO files that `sphinx-build -b gettext` writes."),
)
# Corpora are named like "train.en". Any other ending may be a syntax that translating breaks.
_CORPUS = (".src", ".tgt", *(f".{tag}" for tag in COMMON if tag not in ("cs", "el", "pl", "sv")))
_LINES, _UNKNOWN = Format((), "text", found_as=""), Format(())
BY_ENDING = {ending: each for each in _FORMATS for ending in each.endings}
WORKBOOKS = (XLSX, XLS, ODS)
TABLES = (TEXT, TSV, TAB, CSV, *WORKBOOKS)


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path, unzipped: bool = False) -> Format:
    """With `unzipped`, "Memory.TSV.gz" is TSV."""
    name = path.with_suffix("") if unzipped and is_gzipped(path) else path
    ending = name.suffix.lower()
    return BY_ENDING.get(ending) or (_LINES if not ending or ending in _CORPUS else _UNKNOWN)


def endings(ability: str) -> str:
    """For a message: those of the formats that have this field set."""
    return ", ".join(ending for ending, each in BY_ENDING.items() if getattr(each, ability))
