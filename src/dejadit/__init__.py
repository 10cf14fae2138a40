"""Machine translation that follows a translation memory."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dejadit.errors import DejaditError as DejaditError
    from dejadit.evaluation.comparison import evaluate as evaluate
    from dejadit.files.approving import approve as approve
    from dejadit.files.translating import FileOptions as FileOptions
    from dejadit.memory.glossary import Glossary as Glossary
    from dejadit.memory.memory import Memory as Memory
    from dejadit.memory.unit import Match as Match
    from dejadit.options import Options as Options
    from dejadit.project.layouts import init as init
    from dejadit.project.syncing import sync as sync
    from dejadit.result import Result as Result
    from dejadit.training.options import TrainingOptions as TrainingOptions
    from dejadit.training.run import train as train
    from dejadit.translator import Translator as Translator

_MODULES = {
    "DejaditError": "errors",
    "FileOptions": "files.translating",
    "Glossary": "memory.glossary",
    "Match": "memory.unit",
    "Memory": "memory.memory",
    "Options": "options",
    "Result": "result",
    "TrainingOptions": "training.options",
    "Translator": "translator",
    "approve": "files.approving",
    "evaluate": "evaluation.comparison",
    "init": "project.layouts",
    "sync": "project.syncing",
    "train": "training.run",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    """Import on first use, so that a command loads only what it needs."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
