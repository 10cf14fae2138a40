"""What a guard looks at, and what it reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from dejadit.formats.sensitive import Rule
from dejadit.memory.unit import Match
from dejadit.text.address import Form
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment
from dejadit.text.terms import Use

LAST_RESORT = "Last resort:"


class Severity(IntEnum):
    """Attempts are ranked by the sum of these."""

    MINOR = 1
    MAJOR = 2
    FATAL = 1000


class Remedy(Enum):
    """What may mend a fault. Every remedy but WARN falls back on RETRY."""

    PIN = auto()
    HALVE = auto()
    READDRESS = auto()
    CUT = auto()
    RETRY = auto()
    WARN = auto()


@dataclass(frozen=True)
class Fault:
    kind: str
    message: str
    severity: Severity = Severity.MINOR
    remedy: Remedy = Remedy.WARN
    span: tuple[int, int] | None = None  # The part of the target that must go.
    wanted: Sequence[str] = ()  # Any one of these must be written.
    unwanted: Sequence[str] = ()  # None of these may be.
    source: str = ""  # The text of the source that `wanted` translates.
    inflects: bool = False  # Whether `wanted` may take another ending.
    breaks: bool = False  # Whether a program that reads the translation would go wrong.


class Trace(NamedTuple):
    """What decoding showed. Lengths are in tokens."""

    ended: bool
    source_length: int
    target_length: int
    longest_gap: int  # The longest stretch of the source that the model never attended to.


@dataclass(frozen=True)
class Pair:
    """A source and its translation. Only decoding knows the fields from `matches` on."""

    source: Segment
    target: Segment
    languages: Languages
    uses: Sequence[Use] = ()
    sensitive: Sequence[Rule] = ()
    form: Callable[[], Form | None] = lambda: None  # Slow for a memory, and seldom needed.
    habits: Sequence[Use] = ()  # What a memory's own terms say.
    limit: int | None = None  # In characters.
    matches: Sequence[Match] = ()
    trace: Trace | None = None
    is_draft: bool = False  # Whether the texts are the model's own, with their stand-ins.
    readdresses: str = ""  # An earlier try, which this should equal but for its form of address.
    stand_ins: Sequence[str] = ()
