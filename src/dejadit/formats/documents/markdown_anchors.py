"""Keeping links to headings alive. A translated heading gets its old fragment as an anchor."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from dejadit.formats.documents.source_text import SourceText
from dejadit.formats.registry import format_of
from dejadit.text.stems import bare

ANCHORS = re.compile(r'(?:<a id="[^"<>]*"></a>)*')
_LINK = re.compile(r"""(?:\]\(<?|\]: *|href=["'])[^\s#()"':]{0,300}#([\w%.-]+)""")
_OWN_ID = re.compile(r"\{:? *#")


def fragments_in(text: str) -> set[str]:
    return {unquote(fragment) for fragment in _LINK.findall(text)}


def linked_fragments(paths: Iterable[Path]) -> frozenset[str]:
    pages = (p for p in paths if format_of(p).document in ("markdown", "mdx"))
    return frozenset(name for path in pages for name in fragments_in(SourceText.read(path).text))


def _loosely(text: str) -> str:
    """Sites differ in what they do with punctuation and accents."""
    return re.sub(r"[\W_]", "", bare(text))


class Anchors:
    def __init__(self, fragments: Iterable[str]) -> None:
        self._linked: dict[str, list[str]] = defaultdict(list)
        self._seen: Counter[str] = Counter()
        for fragment in sorted(fragments):
            self._linked[_loosely(fragment)].append(fragment)

    def of(self, heading: str, shown: str) -> str:
        """For the page's next heading, from its Markdown and the text that it shows."""
        name = _loosely(shown)
        repeats, self._seen[name] = self._seen[name], self._seen[name] + 1
        found = [] if _OWN_ID.search(heading) else self._linked.get(name + str(repeats or ""), [])
        return "".join(
            f'<a id="{fragment}"></a>' for fragment in found if name and '"' not in fragment
        )
