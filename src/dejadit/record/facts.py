"""What is recorded about a translation. Texts are known only by their digests."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from dejadit.text.segment import ANCHOR, Segment

NOTHING = "-"


class By(StrEnum):
    MACHINE = "machine"
    MEMORY = "memory"  # An exact match.
    DRAFT = "draft"  # It was there before the record, and is marked as unfinished.
    REVIEW = "review"  # It was merged from a review file.
    MIXED = "mixed"  # Likewise, and some of its sentences are still the machine's.
    PERSON = "person"
    LAYOUT = "layout"  # No translation: a part of a page that is copied.


UNAPPROVED = (By.MACHINE, By.MIXED)


class Fact(NamedTuple):
    key: str
    source: str
    target: str
    by: By
    note: str = ""  # Each kind of file has its own use for it.

    @classmethod
    def read(cls, line: str) -> "Fact":
        key, source, target, by, *note = line.split()
        return cls(key, source, target, By(by), *note[:1])

    def line(self) -> str:
        return " ".join(self).rstrip()


def digest(content: str | bytes, size: int = 5) -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.blake2b(data, digest_size=size).hexdigest()


def key_digest(key: str) -> str:
    return digest(key, 4)


def text_digest(segment: Segment | None, with_markup: bool = False) -> str:
    """The same in every format, unless the markup of its placeholders counts too."""
    if not segment:
        return NOTHING
    if not segment.codes:
        return digest(segment.text)
    codes = [code for code in segment.codes if code.type != ANCHOR]
    marks = [f"{c.offset}{c.kind[0]}{c.data if with_markup else ''}" for c in codes]
    return digest("\0".join([segment.text, *marks]))


class FactIndex:
    """One file's, for looking up. After a merge in git, a key may have several."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self.all = list(facts)
        self._by_pair: dict[tuple[str, str], dict[str, Fact]] = defaultdict(dict)
        self._by_key: dict[str, list[Fact]] = defaultdict(list)
        for fact in self.all:
            same = self._by_pair[fact.source, fact.target]
            if fact.key not in same or fact.by is not By.MACHINE:
                same[fact.key] = fact
            self._by_key[fact.key].append(fact)

    def of_pair(self, source: str, target: str, key: str = "") -> Fact | None:
        """The key's own, or else any key's."""
        same = self._by_pair.get((source, target), {})
        return same.get(key) or next(iter(same.values()), None)

    def at(self, key: str) -> list[Fact]:
        return self._by_key.get(key, [])
