"""How to translate: one frozen object, from the command line to the search loop."""

from dataclasses import dataclass
from typing import Literal, get_args

from dejadit.errors import DejaditError

MethodName = Literal["auto", "plain", "recall"]
MAX_BEAM = 16


@dataclass(frozen=True)
class Options:
    method: MethodName = "auto"
    beam: int = 1

    def __post_init__(self) -> None:
        if self.method not in get_args(MethodName):
            choices = ", ".join(get_args(MethodName))
            raise DejaditError(f"There is no method {self.method!r}. Choose from {choices}.")
        if not 1 <= self.beam <= MAX_BEAM:
            raise DejaditError(f"The beam is {self.beam}. Choose one from 1 to {MAX_BEAM}.")
