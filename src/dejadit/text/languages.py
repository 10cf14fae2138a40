"""Language tags, as files and people write them."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

import langcodes

from dejadit.errors import DejaditError

_POSIX_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl"}
_POSIX_LOCALE = re.compile(r"([^.@]*)(?:\.[^@]*)?(?:@(.*))?", re.DOTALL)
# Written Norwegian with no further label is Bokmål.
_ALIASES = {"nb": "no", "fil": "tl"}
_SCRIPTS = {"Hang": "Kore"}  # Korean in its own alphabet is the usual Korean.
_OWN_CODES = {"spa-m9": "es-419"}  # memoQ's, which is also in the files that it exports.
COMMON = (
    *("ar", "bg", "ca", "cs", "da", "de", "el", "en", "es", "et", "fa", "fi", "fr", "he", "hi"),
    *("hr", "hu", "id", "it", "ja", "ko", "lt", "lv", "nl", "no", "pl", "pt", "ro", "ru", "sk"),
    *("sl", "sr", "sv", "th", "tr", "uk", "vi", "zh"),
)
_NAMING = ("en", "de", "fr", "es", "it", "pt", "nl")
_QUALIFIED = re.compile(r"([^\d(),.]{2,25}?) ?(?:\(([^()]{2,30})\))?")


class Languages(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source} to {self.target}"


@functools.lru_cache(maxsize=1024)
def parse_tag(tag: str) -> str | None:
    """The BCP 47 form of `EN-gb`, `deu`, `de_DE.UTF-8` or `sr@latin`; None if it is no tag."""
    name, modifier = _POSIX_LOCALE.findall(tag.strip())[0]
    try:
        language = langcodes.Language.get(_OWN_CODES.get(name.lower(), name))
    except ValueError:
        return None
    if script := _POSIX_SCRIPTS.get(modifier.lower()):
        language = language.update_dict({"script": script})
    return language.to_tag() if language.language and language.is_valid() else None


def normalise(tag: str) -> str:
    if parsed := parse_tag(tag):
        return parsed
    raise DejaditError(f"{tag!r} is not a language tag. Use one such as en, de-CH or zh-Hant.")


@functools.lru_cache(maxsize=1024)
def identity(tag: str) -> tuple[str, str]:
    """Language and script, which together decide whether text in one tag can serve another."""
    language = langcodes.Language.get(normalise(tag)).prefer_macrolanguage()  # "zsm" is "ms".
    name, script = str(language.language), str(language.maximize().script)
    return _ALIASES.get(name, name), _SCRIPTS.get(script, script)


def base(tag: str) -> str:
    return identity(tag)[0]


def compatible(first: str, second: str) -> bool:
    return identity(first) == identity(second)


def acceptable_tags(wanted: str, offered: Iterable[str]) -> list[str]:
    """The offered tags that serve `wanted`, closest first. An exact tag shuts out the others."""
    tags = [tag for tag in offered if parse_tag(tag) and compatible(tag, wanted)]
    if wanted in tags:
        return [wanted]
    return sorted(tags, key=lambda tag: (langcodes.tag_distance(wanted, tag), len(tag), tag))


def is_other_region(first: str, second: str) -> bool:
    """Both name a region, and not the same one: de-CH writes "Strasse", and de-DE "Straße"."""
    regions = {langcodes.Language.get(normalise(tag)).territory for tag in (first, second)}
    return len(regions - {None}) > 1


def remoteness(wanted: str, offered: str) -> int:
    """0 for the same region, stated or usual; 1 where one of them names none; else 2."""
    usual = {langcodes.Language.get(normalise(t)).maximize().territory for t in (wanted, offered)}
    return (len(usual) > 1) + is_other_region(wanted, offered)


def header_language(name: str) -> str | None:
    """The language that a heading such as "de-DE", "DEU", "Englisch" or "German (CH)" names."""
    name = " ".join(name.casefold().split())
    if re.fullmatch(r"[a-z]{2}([-_][a-z0-9]{2,4}){0,2}", name):
        return parse_tag(name)
    if not (found := _QUALIFIED.fullmatch(name)) or not (tag := _names().get(found[1])):
        return None
    if not (detail := (found[2] or "").strip()):
        return tag
    # In "German (DE)" it is the region; in "German (de-CH)" and "English (en)", the whole tag.
    whole = parse_tag(detail) if len(detail) > 2 else None
    if whole and base(whole) == base(tag):
        return whole
    return parse_tag(f"{tag}-{_qualifiers().get(detail, detail)}") or tag


@functools.cache
def _names() -> dict[str, str]:
    """Each common language's three-letter codes, and its names in a few others and in itself."""
    import babel

    names = {"farsi": "fa"}
    for tag in COMMON:
        spellings = (babel.Locale(other).languages.get(tag, tag) for other in (*_NAMING, tag))
        names |= {spelling.casefold(): tag for spelling in spellings}
        names |= {langcodes.Language.get(tag).to_alpha3(variant): tag for variant in "TB"}
    return names


@functools.cache
def _qualifiers() -> dict[str, str]:
    import babel

    regions = {name.casefold(): code for code, name in babel.Locale("en").territories.items()}
    return regions | {"uk": "GB", "simplified": "Hans", "traditional": "Hant"}


def spellings(tag: str) -> dict[str, str]:
    """The fields of an output's pattern: how each platform writes the tag in a file's name."""
    language, *rest = tag.split("-")
    is_simple = len(rest) == 1 and len(rest[0]) == 2
    android = (
        f"{language}-r{rest[0]}" if is_simple else "+".join(["b"] * bool(rest) + [language, *rest])
    )
    return {"lang": tag, "lang_posix": tag.replace("-", "_"), "lang_android": android}


def english_name(tag: str) -> str:
    import babel

    names = babel.Locale("en").languages
    return str(names.get(normalise(tag).replace("-", "_")) or names.get(base(tag), tag))
