"""Strict, streaming XML, with no entity expansion and no network."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from dejadit.errors import DejaditError
from dejadit.formats.entry import FORBIDDEN_CHARACTER
from dejadit.formats.reading import open_text

Element = Any
# A noncharacter that XML allows. It takes the place of each character that XML forbids, so that
# one bad unit can be reported without giving up strict parsing for the rest.
STRAY = "\ufdd0"
_FORBIDDEN_REFERENCE = re.compile(
    r"&#(?:x0*(?:[0-8bcef]|1[0-9a-f]|d[89a-f][0-9a-f]{2}|fff[ef])"
    r"|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45]));",
    re.IGNORECASE,
)
_CHUNK = 1 << 16


def name_of(element: Element) -> str:
    """The tag without its namespace; empty for an entity."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def stream(path: Path, names: tuple[str, ...], label: str) -> Iterator[Element]:
    """Yield each whole element with one of the names, and free it afterwards."""
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{name}" for name in names],
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        with open_text(path, label) as text:
            chunk = text.read(_CHUNK).lstrip()
            while chunk:
                if "&" in chunk[-12:]:  # Keep a character reference in one chunk.
                    chunk += text.readline(_CHUNK)
                chunk = _FORBIDDEN_REFERENCE.sub(STRAY, FORBIDDEN_CHARACTER.sub(STRAY, chunk))
                parser.feed(chunk.encode())
                for _, element in parser.read_events():
                    yield element
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
                chunk = text.read(_CHUNK)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise DejaditError(
            f"{path}, line {error.lineno}: the XML is cut off or malformed ({error.msg}). "
            "Export the file again."
        ) from error
