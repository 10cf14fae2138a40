"""Machine translation that follows a translation memory."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dejadit.errors import DejaditError
    from dejadit.evaluation.comparison import evaluate
    from dejadit.memory.memory import Memory
    from dejadit.memory.unit import Match
    from dejadit.options import Options
    from dejadit.result import Result
    from dejadit.translator import Translator

__all__ = ["DejaditError", "Match", "Memory", "Options", "Result", "Translator", "evaluate"]
_MODULES = [
    "errors",
    "memory.unit",
    "memory.memory",
    "options",
    "result",
    "translator",
    "evaluation.comparison",
]


def __getattr__(name: str) -> object:
    """Import on first use, so that a command loads only what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[__all__.index(name)]}"), name)
