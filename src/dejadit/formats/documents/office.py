"""What Office files share: their languages, and taking a paragraph from one into another."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import langcodes

from dejadit.formats.documents.base import Document, Slot, SlotBlock
from dejadit.formats.documents.package import Package
from dejadit.formats.documents.xml_tree import XmlFile

_LINK = re.compile(r'\sr:\w+="([^"]+)"')
_STYLE = re.compile(r'Style \w+:val="([^"]+)"')
_NUMBERED = re.compile(r"<\w+:(?:comment|footnote|endnote)Reference [^>]*>")
_STYLES = "word/styles.xml"


@dataclass
class OfficeDocument(Document):
    package: Package = field(kw_only=True)

    @classmethod
    def of(cls, package: Package, files: Mapping[str, XmlFile], slots: list[Slot]) -> Document:
        parts = {name: file.source for name, file in files.items()}
        document = cls(slots, package.save, parts=parts, package=package)
        document.adopt = document._adopted
        return document

    def _adopted(self, other: Document, theirs: SlotBlock, ours: SlotBlock) -> str | None:
        """Only if what it refers to is the same in both. Saving a file may renumber that."""
        assert isinstance(other, OfficeDocument)
        markup, name = theirs.text.raw(theirs.span), self._name_of(ours)
        if links := _LINK.findall(markup):
            here, there = self.package.related(name), other.package.related(other._name_of(theirs))
            if any(here.get(link) != there.get(link) for link in links):
                return None
        notes, own = (_NUMBERED.findall(text) for text in (markup, ours.text.raw(ours.span)))
        if not (self._styles.issuperset(_STYLE.findall(markup)) and set(notes) <= set(own)):
            return None
        return self.package.part(name).adopted(markup)

    def _name_of(self, block: SlotBlock) -> str:
        return next(name for name, text in self.parts.items() if text is block.text)

    @functools.cached_property
    def _styles(self) -> set[str]:
        """Those that the file defines, and those that it already uses."""
        defined = (
            self.package.read(_STYLES).decode(errors="replace")
            if _STYLES in self.package.names
            else ""
        )
        used = (style for text in self.parts.values() for style in _STYLE.findall(text.text))
        return {*re.findall(r'styleId="([^"]+)"', defined), *used}


def proofing_tag(language: str) -> str:
    """Office wants a region."""
    full = langcodes.Language.get(language).maximize()
    return f"{full.language}-{full.territory}"
