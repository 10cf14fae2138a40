"""Text that programs read, and that must therefore come out of a translation unchanged."""

import functools
import itertools
import re
from collections.abc import Iterable, Sequence

import regex

# What a name is made of. Other scripts may follow one with no space: "%1を", "$nameを".
_W = r"\p{Latin}\d_"
# No space flag: "50% of" is prose, and so is the German "50 %ig".
_PRINTF = r"%(?:\d+\$|\(\w+\))?[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlLqjzt])?[a-zA-Z@]"
_PROSE = r"%[A-Z_]{3}|(?<=\d)%\p{L}{2}|(?<=\d )%\p{Ll}{3}"
# These start like a printf placeholder: Symfony's, Ruby's and Apple's.
_NAMED = (
    rf"%[a-z_][{_W}.]{{2,}}%(?![{_W}%(])|%<\w+>[-+#\d.]*[a-zA-Z]"
    rf"|%(?:\d+\$)?#@[\w.]+@|%arg(?![{_W}])"
)
PRINTF = regex.compile(
    rf"(?:%%|{_NAMED})(*SKIP)(*FAIL)|(?!{_PROSE}){_PRINTF}|(?<!\d)%\d+(?![{_W}])"
)
ADDRESS = (
    rf"(?<![{_W}.+-])(?:(?:[a-z][a-z0-9+]*+://|www\.|mailto:)"
    r"(?:(?<=[/=])[\p{Han}\p{Hangul}]++|[^\s\"«»“”\u3000-\u9fff\p{Hangul}\uff00-\uffef\U00108000-\U0010FFFD])*"
    rf"(?<![.,;:!?)'>])|[{_W}.+-]++@[{_W}-]+(?:\.[{_W}-]+)+)"
)
BRACKETED = (
    r"\{\{\{[^{}]*\}\}\}|\{\{[^{}]*\}\}|[$%#]?\{[^{}]*\}|(?::[\w:.-]+:)?(?:``.+?``|`[^`]+`_{0,2})"
)
# These are long or hard to spell, so a model reads a stand-in for them.
OPAQUE = (
    rf"{BRACKETED}|{_NAMED}|&#?\w+;|\$t\((?:[^()]|\([^()]*\))*\)|\$\(\w+\)|\$[A-Za-z_][{_W}]*\$?"
    r"|%[A-Z_]{3,}%?|\[X\d+X\]|%[%<>]|[\U00108000-\U0010FFFD]"
    rf"|{ADDRESS}|(?<![{_W}])__[A-Za-z]\w*?__(?![{_W}])"
    r"|(?<![^\s(\[\"'“„«‘’>#\u3000-\u9fff])"
    rf"(?::[A-Za-z_][{_W}]*+(?:[{_W}-]*:)?|@:?[A-Za-z_][{_W}]*+(?:\.[{_W}]+)*)"
)
# The placeholder that holds a plural message's number.
COUNT = regex.compile(
    r"\{#\}|\{\{ ?\.?[cC]ount ?\}\}|%?\{(?:n|count|num\w*|0)?\}|%count%|(?:%arg|:count)(?![A-Za-z])"
    r"|%(?:\d\$|\(\w+\))?\d*(?:ll|[hlzq])?[diu]"
)
FIRST_MARKER = 0x108000  # Private characters, each of which holds the place of an inline code.
MARKER = regex.compile("([\U00108000-\U0010fffd])")
_ANY = regex.compile(rf"{OPAQUE}|{PRINTF.pattern}")
_ATOM = regex.compile(rf"{_ANY.pattern}|<[^<>\s][^<>]*>")
# Most text holds none of these, and this is far quicker to rule out.
may_hold = re.compile(r"[{`&$%@\U00108000-\U0010fffd]|:[/A-Za-z_]|www\.|\[X|__").search
_LONGEST_KEPT = 1000
_POSITION = regex.compile(r"^%(\d+)\$")


def _scan(text: str) -> tuple["regex.Match[str]", ...]:
    return tuple(_ANY.finditer(text, concurrent=False))


_scan_once = functools.lru_cache(maxsize=2048)(_scan)  # Each guard asks about the same sentence.


def find(text: str) -> list[str]:
    return [found[0] for found in locate(text)]


def locate(text: str, names: Sequence[str] = ()) -> Iterable["regex.Match[str]"]:
    """The placeholders, and the made-up `names` that stand in for others."""
    if names:
        return regex.finditer(rf"(?<!\d)(?:{'|'.join(names)})(?!\d)|{_ANY.pattern}", text)
    scan = _scan_once if len(text) <= _LONGEST_KEPT else _scan
    return scan(text) if may_hold(text) else ()


def spans(text: str) -> list[tuple[int, int]]:
    """Of all that no code may be put inside."""
    return [found.span() for found in _ATOM.finditer(text, concurrent=False)]


def unnumbered(placeholder: str) -> str:
    return _POSITION.sub("%", placeholder)


def without(text: str) -> str:
    edges = [0, *(edge for found in locate(text) for edge in found.span()), len(text)]
    return " ".join([text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])


def upper(text: str) -> str:
    """In capitals, apart from the placeholders."""
    runs = regex.split(f"({_ANY.pattern})", text)
    return "".join(run if number % 2 else run.upper() for number, run in enumerate(runs))


def in_argument_order(text: str) -> list[str]:
    """The printf placeholders as the program fills them: "%2$d %1$s" gives "%s", "%d"."""
    numbered = []
    for order, item in enumerate(PRINTF.findall(text, concurrent=False), 1):
        position = _POSITION.match(item)
        named = "(" in item or item[1:].isdigit()
        key = 0 if named else int(position[1]) if position else order
        numbered.append((key, unnumbered(item)))
    return [item for _, item in sorted(numbered)]


def number_arguments(source: str, target: str) -> str:
    """Give a target's reordered printf placeholders the positions that they have in the source."""
    unused = dict(enumerate(PRINTF.findall(source), 1))

    def numbered(found: "regex.Match[str]") -> str:
        position = next(n for n, item in unused.items() if item == found[0])
        return f"%{position}${unused.pop(position)[1:]}"

    return PRINTF.sub(numbered, target)


def numbered_from(first: int, target: str) -> str:
    """One sentence of a message, with positions that count from the message's start."""
    order = itertools.count(1)

    def numbered(found: "regex.Match[str]") -> str:
        place, given = next(order), _POSITION.match(found[0])
        return f"%{first - 1 + (int(given[1]) if given else place)}${unnumbered(found[0])[1:]}"

    return PRINTF.sub(numbered, target)


def has_positions(text: str) -> bool:
    return "$" in text and any(map(_POSITION.match, PRINTF.findall(text)))


def without_strays(source: str, target: str) -> str:
    """Beside placeholders, a lone percent sign or brace would be read as the start of another."""
    own = without(source)
    if PRINTF.search(source) and "%" not in own:
        target = regex.sub(rf"(?:{_ANY.pattern})(*SKIP)(*FAIL)|%", "%%", target)
    if "{" not in own and "}" not in own:
        target = regex.sub(rf"(?:{_ANY.pattern})(*SKIP)(*FAIL)|[{{}}]", "", target)
    # In an ICU message, an apostrophe before one of these would start a quotation.
    if not regex.search("'[<{#]", source):
        target = regex.sub(rf"(?:{_ANY.pattern})(*SKIP)(*FAIL)|(?<!')'(?=[<{{])", "’", target)
    return target


def as_format(source: str, target: str, numbered: bool) -> str:
    """With lone percent signs doubled, and with no "%2$s" unless the program knows that form."""
    target = (
        regex.sub(rf"(?:%%|%[<>]|{_PRINTF})(*SKIP)(*FAIL)|%", "%%", target)
        if "% " not in source
        else target
    )
    wanted = PRINTF.findall(source)
    if (
        numbered
        or any("$" in item for item in wanted)
        or not any("$" in item for item in PRINTF.findall(target))
    ):
        return target
    return PRINTF.sub(lambda found: wanted.pop(0) if wanted else "", target)
