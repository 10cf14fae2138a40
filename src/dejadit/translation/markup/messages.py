"""ICU messages: the text around the choices, and each branch, are translated on their own."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from dejadit.result import Result, join
from dejadit.text import icu, plurals
from dejadit.text.segment import Segment
from dejadit.translation.reuse import Query


@dataclass(frozen=True)
class Message:
    query: Query
    frame: Query  # The text with a variable in the place of each choice.
    choices: dict[str, tuple[icu.Choice, list[tuple[icu.Branch, Query]]]]

    @classmethod
    def of(cls, query: Query, language: str) -> "Message | None":
        text = query.segment.text
        found = icu.choices(text) if "{" in text and not query.segment.codes else []
        if not found:
            return None
        choices = {}
        for choice in reversed(found):
            name = f"{{choice {len(text)}.{choice.start}}}"
            choices[name] = (choice, list(_branches(choice, query, language)))
            text = text[: choice.start] + name + text[choice.end :]
        return cls(query, query._replace(segment=Segment(text)), choices)

    def queries(self) -> list[Query]:
        return [
            self.frame,
            *(query for _, branches in self.choices.values() for _, query in branches),
        ]

    def assemble(self, results: Mapping[Query, Result]) -> Result:
        target = results[self.frame].target
        for name, (choice, branches) in self.choices.items():
            done = [replace(b, text=_as_branch(results[q].target, q)) for b, q in branches]
            target = target.replace(name, choice.write(done))
        whole = join(self.query.segment.text, [results[query] for query in self.queries()])
        return replace(whole, target=target)


_COUNT = "{#}"  # A plural branch's "#" is a variable like any other.


def _as_branch(text: str, query: Query) -> str:
    """A last apostrophe would quote the branch's closing brace."""
    if _COUNT in query.segment.text:
        text = _COUNT.join(part.replace("#", "") for part in text.split(_COUNT))
    return re.sub("(?<!')'\\Z", "’", text.replace(_COUNT, "#"))


def _counted(text: str) -> str:
    return text.replace(_COUNT, "#").replace("#", _COUNT)


def _branches(
    choice: icu.Choice, query: Query, language: str
) -> Iterator[tuple[icu.Branch, Query]]:
    """With those that the target language needs and the source lacks, made from "other"."""
    forms = plurals.categories(language) if choice.kind == "plural" else {}
    given = {branch.selector for branch in choice.branches}
    one = next((b for b in choice.branches if b.selector in ("one", "=1")), None)
    other = next((b for b in choice.branches if b.selector == "other"), choice.branches[-1])
    for branch in choice.branches:
        lacking = [name for name in forms if name not in given] if branch is other else []
        made = [
            icu.Branch(n, other.opening.replace(other.selector, n), other.text) for n in lacking
        ]
        for each in (*made, branch):
            numbers = forms.get(each.selector, [])
            text = each.text if choice.kind == "select" else _counted(each.text)
            if 1 in numbers:
                text = plurals.source_for(
                    numbers, len(forms), _counted(one.text) if one else None, _counted(other.text)
                )
            # A model would read a made-up name for "#" as a name, and not as a count.
            number = (numbers or [5])[0] if _COUNT in text else None
            yield each, Query(Segment(text), query.context, number, note=query.note)
