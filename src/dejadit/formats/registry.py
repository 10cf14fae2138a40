"""The one table of file formats. Nothing else looks at a file's ending."""

from dataclasses import dataclass
from pathlib import Path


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


TEXT = Format((".txt",), "text", "tsv")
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
    Format((".md", ".markdown"), "markdown"),
    Format((".docx",), "docx", binary=True),
    Format((".srt",), "srt"),
    # Read as lines of text, these would come out broken.
    Format((".pdf", ".doc", ".rtf", ".odt", ".pptx", ".yaml", ".yml", ".properties")),
    Format((".strings", ".resx", ".ts")),
)
_OTHER = Format((), "text", found_as="")
BY_ENDING = {ending: each for each in _FORMATS for ending in each.endings}
WORKBOOKS = (XLSX, XLS, ODS)
TABLES = (TEXT, TSV, TAB, CSV, *WORKBOOKS)


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path, unzipped: bool = False) -> Format:
    """With `unzipped`, "Memory.TSV.gz" is TSV."""
    name = path.with_suffix("") if unzipped and is_gzipped(path) else path
    return BY_ENDING.get(name.suffix.lower(), _OTHER)


def endings(ability: str) -> str:
    """For a message: those of the formats that have this field set."""
    return ", ".join(ending for ending, each in BY_ENDING.items() if getattr(each, ability))
