"""How to translate: one frozen object, from the command line to the search loop."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args
from urllib.parse import urlsplit

from dejadit.errors import DejaditError

MethodName = Literal["auto", "plain", "recall", "prompt", "fragments", "rat"]
TemplateName = Literal["directly", "comma", "semicolon", "conjunction", "parenthesis"]
Formality = Literal["auto", "formal", "informal"]
DeviceName = Literal["cpu", "cuda"]
_CHOICES = {
    "device": get_args(DeviceName),
    "formality": get_args(Formality),
    "method": get_args(MethodName),
    "template": get_args(TemplateName),
}
_RANGES = {"beam": (1, 16), "threshold": (0, 1), "matches": (1, 30), "llm_below": (0, 1)}


@dataclass(frozen=True)
class Options:
    method: MethodName = "auto"
    beam: int = 1
    template: TemplateName = "semicolon"
    threshold: float | None = None  # The least best match to use. By default, the method's own.
    matches: int | None = None  # Units for each sentence. By default, the method's own number.
    reuse: bool = True  # Whether an exact match skips the model.
    device: DeviceName = "cpu"
    formality: Formality = "auto"  # "auto" follows the memory.
    keep: tuple[str, ...] = ()  # Patterns for more placeholders.
    llm: str | None = None  # A language model's name at `llm_url`, an OpenAI-compatible server.
    llm_url: str | None = None
    llm_below: float | None = None  # Only the sentences of lower confidence go to it.

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise DejaditError(
                    f"There is no {name} {value!r}. Choose from {', '.join(choices)}."
                )
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise DejaditError(
                    f"--{name.replace('_', '-')} is {value}. Choose one from {low} to {high}."
                )
        object.__setattr__(self, "keep", _patterns(self.keep))
        if self.llm or self.llm_url or self.llm_below is not None:
            _check_language_model(self.llm, self.llm_url)

    @property
    def precision(self) -> Literal["int8", "half"]:
        return "half" if self.device == "cuda" else "int8"


def _check_language_model(name: str | None, url: str | None) -> None:
    if not (name and url):
        raise DejaditError("A language model needs both --llm NAME and --llm-url URL.")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    # The address is shown in messages, so it may hold nothing secret.
    if not is_address or set(url) & set("@?# "):
        raise DejaditError(
            "--llm-url must be a plain address, such as http://localhost:11434/v1. "
            "Put a key in DEJADIT_LLM_KEY."
        )


def _patterns(given: str | Iterable[str]) -> tuple[str, ...]:
    patterns = (given,) if isinstance(given, str) else tuple(given)
    for pattern in patterns:
        import regex  # Commands import this module as they start, and seldom need it.

        try:
            regex.compile(pattern)
        except regex.error as error:
            raise DejaditError(f"The pattern {pattern!r} to keep is not valid: {error}.") from error
    return patterns
