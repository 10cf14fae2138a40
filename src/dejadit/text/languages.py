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
_ALIASES = {"nb": "no", "cmn": "zh", "fil": "tl"}
_NAMES = {
    name: tag
    for tag, *names in map(
        str.split,
        [
            *("ar arabic", "cs czech", "da danish", "de german deutsch", "el greek", "en english"),
            *("es spanish español", "fi finnish", "fr french français", "he hebrew", "hi hindi"),
            *("hu hungarian", "it italian", "ja japanese", "ko korean", "nl dutch", "pl polish"),
            *("no norwegian", "pt portuguese", "ro romanian", "ru russian", "sv swedish"),
            *("tr turkish", "uk ukrainian", "vi vietnamese", "zh chinese"),
        ],
    )
    for name in names
}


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
        language = langcodes.Language.get(name)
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
    language = langcodes.Language.get(normalise(tag))
    name = str(language.language)
    return _ALIASES.get(name, name), str(language.maximize().script)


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


def header_language(name: str) -> str | None:
    """The language that a column heading such as "de-DE" or "German" names, if any."""
    if re.fullmatch(r"[a-z]{2}([-_][a-z0-9]{2,4}){0,2}", name, re.IGNORECASE):
        return parse_tag(name)
    return _NAMES.get(name.casefold())


def english_name(tag: str) -> str:
    import babel

    names = babel.Locale("en").languages
    return str(names.get(normalise(tag).replace("-", "_")) or names.get(base(tag), tag))
