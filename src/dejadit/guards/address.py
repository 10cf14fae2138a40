"""A form of address that is not the one in use, or two forms in one text."""

from collections.abc import Iterator

from dejadit.guards.base import Fault, Pair, Remedy, Severity
from dejadit.text import address

_LONGER = 1.2


def find(pair: Pair) -> Iterator[Fault]:
    found = address.marks(pair.source.text, pair.target.text, pair.languages)
    wanted = pair.form() if found else None
    for form, words in found.items():
        if wanted and form != wanted:
            message = f"{words[0]!r} is {form}, and the form of address is {wanted}."
            yield Fault("address", message, remedy=Remedy.READDRESS, unwanted=words)
    if (
        pair.readdresses
        and not found
        and address.addresses(pair.source.text, pair.languages.source)
    ):
        message = "The source addresses someone, and the translation does not."
        yield Fault("address", message, Severity.MAJOR, Remedy.READDRESS)
    if pair.readdresses and len(pair.target.text) > _LONGER * len(pair.readdresses) + 3:
        message = "With another form of address, the translation says more."
        yield Fault("address", message, Severity.MAJOR, Remedy.READDRESS)
    if len(found) > 1 and not wanted:
        first, second = (words[0] for words in found.values())
        yield Fault("address", f"{first!r} and {second!r} mix two forms of address.")
