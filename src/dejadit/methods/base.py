"""The interface of a method, and the method that uses no memory."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from dejadit.decoding.codec import Codec
from dejadit.decoding.request import Decoding, Output, Request, Rescorer
from dejadit.memory.unit import Match
from dejadit.text.stand_ins import Protected


class Draft(NamedTuple):
    text: str  # Still with its stand-ins. Empty if the method failed.
    matches: list[Match]  # The units that shaped it.


class Plan(Protocol):
    """How one sentence is to be decoded, and how its output is to be read."""

    @property
    def request(self) -> Request: ...

    def revise(self, output: Output) -> "Decoding[Plan | None]":
        """A better plan, if the output shows that this one misled the model."""

    def read(self, output: Output, spellings: Sequence[str] = ()) -> Draft:
        """`spellings` are texts that were pinned, and that the model may be unable to spell."""


class Method(Protocol):
    @property
    def rescorer(self) -> Rescorer | None: ...

    def plan(self, sentences: Sequence[Protected]) -> Sequence[Plan]:
        """Called by several workers at once."""


@dataclass(frozen=True)
class PlainPlan:
    codec: Codec
    sentence: Protected

    @functools.cached_property
    def request(self) -> Request:
        return self.codec.request(self.sentence.text, self.codec.lead_for(self.sentence))

    def revise(self, output: Output) -> Decoding[Plan | None]:
        yield from ()
        return None

    def read(self, output: Output, spellings: Sequence[str] = ()) -> Draft:
        filled = self.codec.tokenizer.fill_in(output.tokens, output.alignment, self.sentence.text)
        return Draft(filled or self.codec.text(output.tokens, spellings), [])


@dataclass(frozen=True)
class Plain:
    codec: Codec
    rescorer = None

    def plan(self, sentences: Sequence[Protected]) -> Sequence[Plan]:
        return [PlainPlan(self.codec, sentence) for sentence in sentences]
