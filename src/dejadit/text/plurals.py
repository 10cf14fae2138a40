"""Which plural forms a language has, and a number that shows each."""

import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import NamedTuple, TypeVar

import regex

from dejadit.text import placeholders
from dejadit.text.languages import base

NAMES = ("zero", "one", "two", "few", "many", "other")
_ONE = regex.compile(r"(?i)\b(?:one|1)\b|^an?\b")
_Form = TypeVar("_Form", bound=Hashable)


def served_numbers(rule: Callable[[int], _Form]) -> dict[_Form, list[int]]:
    """The numbers up to 200 that each form serves, with 0 last: it makes a poor example."""
    forms = defaultdict(list)
    for number in (*range(1, 201), 0):
        forms[rule(number)].append(number)
    return dict(forms)


@functools.cache
def categories(language: str) -> dict[str, list[int]]:
    """By CLDR's names, in CLDR's order. Some serve only fractions, or millions."""
    import babel

    try:
        rule = babel.Locale.parse(base(language)).plural_form
        forms: dict[str, list[int]] = {tag: [] for tag in rule.tags} | served_numbers(rule)
    except babel.UnknownLocaleError:
        forms = {"one": [1], "other": [2, 3]}
    return {name: forms.get(name, []) for name in NAMES if name in forms or name == "other"}


def example(numbers: list[int], forms: int) -> int | None:
    """The number that a model should see to inflect for this form, where two forms do not do."""
    return numbers[0] if forms > 2 and numbers else None


def source_for(numbers: list[int], forms: int, one: str | None, other: str) -> str:
    """The text to translate for a form. One that serves 0 or 21 as well as 1 needs the count."""
    if one is None or 1 not in numbers or forms == 1:
        return other
    count = placeholders.COUNT.search(other)
    if numbers == [1] or not count or count[0] in one:
        return one
    counted, found = _ONE.subn(lambda _: count[0], one, count=1)
    is_bare = other.startswith(count[0]) and len(other.replace(count[0], "").split()) == len(
        one.split()
    )
    return counted if found else f"{count[0]} {one}" if is_bare else other


class Form(NamedTuple):
    name: str
    source: str
    number: int | None


def forms_for(given: Mapping[str, str], language: str) -> list[Form]:
    """The source's own forms, and those that the language needs besides, in CLDR's order."""
    needed, found = categories(language), []
    for name in (name for name in NAMES if name in needed or name in given):
        numbers = needed.get(name, [])
        source = source_for(numbers, len(needed), given.get("one"), given["other"])
        is_own = name in given and (name not in needed or 1 not in numbers)
        found.append(
            Form(
                name,
                given[name] if is_own else source,
                example(numbers or needed["other"], len(needed)),
            )
        )
    return found


def is_group(names: Collection[str]) -> bool:
    return "other" in names and len(names) > 1 and set(names) <= set(NAMES)
