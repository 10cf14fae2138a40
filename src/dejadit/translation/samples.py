"""Short texts in any language, from the Unicode CLDR data that Babel ships."""

import datetime
from typing import Literal

import babel
from babel import dates, lists, units

from dejadit.text.languages import identity

_PLACES = (("DE", "FR", "IT"), ("JP", "BR", "EG"), ("CA", "IN", "ES"))


def samples(language: str, is_short: bool = False) -> list[str]:
    """The same things in every language that CLDR has. `is_short` abbreviates them."""
    try:
        locale = babel.Locale.parse("_".join(identity(language)))
    except (babel.UnknownLocaleError, ValueError):
        return []
    days = (datetime.date(2020 + n, 3 * n, 7 * n) for n in (1, 2, 3))
    spans = (datetime.timedelta(minutes=25), datetime.timedelta(hours=-3))
    amounts = ((12, "mass-kilogram"), (80, "speed-kilometer-per-hour"))
    names = ([locale.territories.get(code, code) for code in own] for own in _PLACES)
    length: Literal["short", "long"] = "short" if is_short else "long"
    return [
        *(dates.format_date(day, "medium" if is_short else "full", locale) for day in days),
        *(
            dates.format_timedelta(s, add_direction=True, format=length, locale=locale)
            for s in spans
        ),
        *(units.format_unit(*amount, length, locale=locale) for amount in amounts),
        *(" / ".join(own) if is_short else lists.format_list(own, locale=locale) for own in names),
    ]
