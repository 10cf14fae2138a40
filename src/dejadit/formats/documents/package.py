"""Office files: a zip archive of XML parts."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.documents.source_text import SourceText, read_bytes
from dejadit.formats.documents.xml_tree import XmlFile

MAX_UNPACKED, MAX_PART, MAX_PARTS = 1_000_000_000, 100_000_000, 20_000


class Package:
    def __init__(self, path: Path) -> None:
        self._path, self._content = path, read_bytes(path)
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(self._content))
        except zipfile.BadZipFile as error:
            raise self._damaged(error) from error
        # Reading stops at the size that an entry declares, so the declared sizes can be trusted.
        entries = self._archive.infolist()
        largest = max(
            (e.file_size for e in entries if e.filename.endswith((".xml", ".rels"))), default=0
        )
        if (
            sum(e.file_size for e in entries) > MAX_UNPACKED
            or largest > MAX_PART
            or len(entries) > MAX_PARTS
        ):
            raise DejaditError(f"{path} unpacks to more than the limit of 1 GB, or 100 MB a part.")
        self.names = self._archive.namelist()
        self._parts: dict[str, XmlFile] = {}

    def part(self, name: str) -> XmlFile:
        if name not in self._parts:
            self._parts[name] = XmlFile(SourceText(f"{self._path} ({name})", self.read(name)))
        return self._parts[name]

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each part that this one refers to."""
        folder, file = posixpath.split(name)
        if (links := posixpath.join(folder, "_rels", f"{file}.rels")) not in self.names:
            return {}
        return {
            link.get("Id"): (
                link.get("Type").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/"),
            )
            for link in self.part(links).root.elements()
        }

    def main(self) -> str:
        names = [name for kind, name in self.related("").values() if kind == "officeDocument"]
        if not names:
            raise self._damaged("it has no main part")
        return names[0]

    def save(self, finish: Callable[[str], str] = str, finished: Iterable[str] = ()) -> bytes:
        """If anything has changed, `finish` is applied to the text of the `finished` parts."""
        if not any(part.source.is_edited() for part in self._parts.values()):
            return self._content
        for source in (self.part(name).source for name in finished if name in self.names):
            if (text := finish(before := source.render())) != before:
                source.rewrite(text)
        edited = {name: part for name, part in self._parts.items() if part.source.is_edited()}
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in self.names:
                # With its own date, so that the same translation gives the same bytes.
                entry = zipfile.ZipInfo(name, self._archive.getinfo(name).date_time)
                content = edited[name].save() if name in edited else self.read(name)
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
        return output.getvalue()

    def read(self, name: str) -> bytes:
        try:
            with self._archive.open(name) as file:
                return file.read(self._archive.getinfo(name).file_size + 1)
        except (KeyError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise self._damaged(error) from error

    def _damaged(self, cause: object) -> DejaditError:
        return DejaditError(f"{self._path} is cut off, locked or no Office file ({cause}).")
