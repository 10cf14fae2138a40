"""Tables of words that must, or must not, appear in the translation of some text."""

import re
from dataclasses import dataclass
from pathlib import Path

import regex

from dejadit.errors import DejaditError
from dejadit.formats import table
from dejadit.text.words import UNSPACED, fold

_HEADINGS = {
    "source": re.compile(r"source|sentence|text"),
    "required": re.compile(r"must|required|must[ _-](appear|contain|include)"),
    "forbidden": re.compile(r"forbidden|never|must[ _-]?not([ _-](appear|contain|include))?"),
}
_LETTER = rf"[\w--{UNSPACED}]"


@dataclass(frozen=True)
class Rule:
    source: str
    required: list[str]  # Each may offer alternatives, as "kostenlos|gratis" does.
    forbidden: list[str]
    line: int

    def faults(self, target: str) -> list[str]:
        missing = [f"{word!r} is missing" for word in self.required if not contains(target, word)]
        return missing + [f"{word!r} appears" for word in self.forbidden if contains(target, word)]


def contains(text: str, pattern: str) -> bool:
    """Whole words in any case. "|" parts alternatives, and "*" stands for any letters."""
    choices = (map(regex.escape, fold(choice.strip()).split("*")) for choice in pattern.split("|"))
    body = "|".join(filter(None, (r"\w*".join(parts) for parts in choices)))
    edge = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    return regex.search(rf"{edge}(?:{body}){edge}", fold(text), regex.V1) is not None


def read_rules(path: Path) -> list[Rule]:
    """Rows of source, required words and forbidden words. ";" parts the words in a cell."""
    rules, columns = [], [0, 1, 2]
    rows = list(table.read_rows(path))
    for position, (_, cells) in enumerate(rows[:5]):
        named = table.find_columns(cells, _HEADINGS)
        if "source" in named and len(named) > 1:
            rows, columns = rows[position + 1 :], [named.get(name, -1) for name in _HEADINGS]
            break
    for line, cells in rows:
        source, *lists = table.pick(cells, columns)
        required, forbidden = ([w.strip() for w in text.split(";") if w.strip()] for text in lists)
        if not source.strip() or not (required or forbidden):
            raise DejaditError(
                f"{path}, line {line}: a rule needs a source, and then words that must appear, "
                "words that must not, or both, each in a column of its own."
            )
        rules.append(Rule(source.strip(), required, forbidden, line))
    if not rules:
        raise DejaditError(f"{path} holds no rules. Check that it is the right file.")
    return rules
