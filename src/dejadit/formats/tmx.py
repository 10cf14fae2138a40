"""TMX 1.1 to 1.4b in, TMX 1.4b out."""

import importlib.metadata
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lxml import etree

from dejadit.errors import DejaditError
from dejadit.formats import xml
from dejadit.formats.entry import Entry, Skipped, check_region
from dejadit.formats.tmx_segment import SegmentReader, write_segment
from dejadit.text.languages import (
    Languages,
    acceptable_tags,
    compatible,
    is_other_region,
    parse_tag,
)

HAS_DATES = True
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CONTEXT_PROPERTY = "x-dejadit-context"
_LANGUAGE_ATTRIBUTES = (_XML_LANG, "lang", "srclang")
_DATE = "%Y%m%dT%H%M%SZ"


def languages(path: Path) -> tuple[str | None, str | None]:
    """The direction that the file declares. With several targets it declares only the source."""
    declared, found = _survey(path)
    source = next(iter(acceptable_tags(declared, found) if declared else []), None)
    source = source or next(iter(found))
    targets = [tag for tag in found if tag != source]
    targets = [tag for tag in targets if not compatible(tag, source)] or targets
    return source, targets[0] if len(targets) == 1 else None


def read(path: Path, wanted: Languages) -> Iterator[Entry | Skipped]:
    sources, targets = _choose_tags(path, wanted)
    for unit in xml.stream(path, ("tu",), "Importing"):
        variants = {_language(variant): variant for variant in reversed(unit.findall("{*}tuv"))}
        source = next((variants[tag] for tag in sources if tag in variants), None)
        target = next((variants[tag] for tag in targets if tag in variants), None)
        if source is None or target is None:
            missing = wanted.source if source is None else wanted.target
            yield Skipped(str(path), unit.sourceline, f"it has no text in {missing}")
        elif xml.STRAY in etree.tostring(unit, encoding="unicode", with_tail=False):
            yield Skipped(str(path), unit.sourceline, "it holds a control character")
        else:
            yield _entry(unit, source, target)


def _language(variant: xml.Element) -> str | None:
    return parse_tag(variant.get(_XML_LANG) or variant.get("lang") or "")


def _survey(path: Path) -> tuple[str | None, list[str]]:
    """The header's source language, and the units' languages in order of first use."""
    declared = None
    found: dict[str | None, None] = {}
    for element in xml.stream(path, ("header", "tu"), "Checking"):
        if xml.name_of(element) == "header":
            declared = parse_tag(element.get("srclang", ""))
        found |= dict.fromkeys(map(_language, element.iterchildren("{*}tuv")))
    if not any(found):
        raise DejaditError(f"{path} holds no translation units. Check that it is the right file.")
    return declared, list(filter(None, found))


def _choose_tags(path: Path, wanted: Languages) -> tuple[list[str], list[str]]:
    _, found = _survey(path)
    sources = acceptable_tags(wanted.source, set(found) - {wanted.target})
    targets = acceptable_tags(wanted.target, set(found) - set(sources[:1]))
    if not sources or not targets:
        raise DejaditError(
            f"{path} has no units from {wanted}. Its languages are {', '.join(found)}; "
            "choose two of them with --from and --to."
        )
    own = [tag for tag in targets if not is_other_region(tag, wanted.target)]
    check_region(path, (own or targets)[0], wanted)
    return [tag for tag in sources if tag not in targets], own


def _entry(unit: xml.Element, source: xml.Element, target: xml.Element) -> Entry:
    reader = SegmentReader()
    source_text, target_text = (
        reader.read(next(variant.iterchildren("{*}seg"), etree.Element("seg")))
        for variant in (source, target)
    )
    levels = {"unit": unit, "source": source, "target": target}
    details = {name: kept for name, element in levels.items() if (kept := _details(element))}
    properties = unit.iterchildren("{*}prop")
    context = next((p.text or "" for p in properties if p.get("type") == _CONTEXT_PROPERTY), "")
    changed = _changed(unit, target)
    return Entry(source_text, target_text, context, changed, details, unit.sourceline)


def _details(element: xml.Element) -> dict[str, Any]:
    attributes = {key: value for key, value in element.items() if key not in _LANGUAGE_ATTRIBUTES}
    children = [
        [xml.name_of(child), dict(child.attrib), child.text or ""]
        for child in element.iterchildren("{*}prop", "{*}note")
        if child.get("type") != _CONTEXT_PROPERTY
    ]
    return {key: kept for key, kept in (("attributes", attributes), ("children", children)) if kept}


def _changed(unit: xml.Element, target: xml.Element) -> datetime | None:
    for name in ("changedate", "creationdate"):
        try:
            moment = datetime.fromisoformat(target.get(name) or unit.get(name, ""))
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            continue
    return None


def write(path: Path, pair: Languages, entries: Callable[[], Iterable[Entry]]) -> None:
    header = {
        "creationtool": "dejadit",
        "creationtoolversion": importlib.metadata.version("dejadit"),
        "segtype": "sentence",
        "o-tmf": "dejadit",
        "adminlang": "en",
        "srclang": pair.source,
        "datatype": "unknown",
    }
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
        file.write(etree.tostring(etree.Element("header", header), encoding="unicode"))
        file.write("\n<body>\n")
        for entry in entries():
            file.write(etree.tostring(_unit(entry, pair), encoding="unicode") + "\n")
        file.write("</body>\n</tmx>\n")


def _unit(entry: Entry, pair: Languages) -> xml.Element:
    unit = _restore(etree.Element("tu"), entry.details.get("unit", {}))
    if entry.context:
        etree.SubElement(unit, "prop", type=_CONTEXT_PROPERTY).text = entry.context
    sides = zip(("source", "target"), pair, (entry.source, entry.target), strict=True)
    for side, language, segment in sides:
        variant = etree.SubElement(unit, "tuv", {_XML_LANG: language})
        write_segment(_restore(variant, entry.details.get(side, {})), segment)
    # A unit that came with no date, or was confirmed since, must keep its place as the newest.
    if entry.changed and entry.changed != _changed(unit, variant):
        dated = variant if variant.get("changedate") else unit
        dated.set("changedate", entry.changed.strftime(_DATE))
    return unit


def _restore(element: xml.Element, details: dict[str, Any]) -> xml.Element:
    element.attrib.update(details.get("attributes", {}))
    for name, attributes, text in details.get("children", []):
        etree.SubElement(element, name, attributes).text = text
    return element
