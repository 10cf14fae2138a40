"""A form of address that is not the one in use, or two forms in one text."""

from collections.abc import Iterator

from dejadit.guards.base import Fault, Pair, Remedy, Severity
from dejadit.text import address

_SHORTER, _LONGER = 0.6, 1.2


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
    before, length = len(pair.readdresses), len(pair.target.text)
    if before and not _SHORTER * before - 3 <= length <= _LONGER * before + 3:
        message = "With another form of address, the translation says more, or less."
        yield Fault("address", message, Severity.MAJOR, Remedy.READDRESS)
    if len(found) > 1 and not wanted:
        first, second = (words[0] for words in found.values())
        yield Fault("address", f"{first!r} and {second!r} mix two forms of address.")
