"""Which plural forms a language has, and a number that shows each."""

import functools
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import TypeVar

from dejadit.text.languages import base

_Form = TypeVar("_Form", bound=Hashable)


def served_numbers(rule: Callable[[int], _Form]) -> dict[_Form, list[int]]:
    """The numbers up to 200 that each form serves, with 0 last: it makes a poor example."""
    forms = defaultdict(list)
    for number in (*range(1, 201), 0):
        forms[rule(number)].append(number)
    return dict(forms)


@functools.cache
def categories(language: str) -> dict[str, list[int]]:
    """By CLDR's names, in CLDR's order. "other" may serve fractions alone."""
    import babel

    try:
        forms = served_numbers(babel.Locale.parse(base(language)).plural_form)
    except babel.UnknownLocaleError:
        forms = {"one": [1], "other": [2, 3]}
    names = ("zero", "one", "two", "few", "many", "other")
    return {name: forms.get(name, []) for name in names if name in forms or name == "other"}


def example(numbers: list[int], forms: int) -> int | None:
    """The number that a model should see to inflect for this form, where two forms do not do."""
    return numbers[0] if forms > 2 and numbers else None
