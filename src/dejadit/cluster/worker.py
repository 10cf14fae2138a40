"""What runs on a node. It needs no shared disk: memories and glossaries travel to it."""

import os
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import ray

from dejadit.errors import DejaditError
from dejadit.formats.sensitive import Rule
from dejadit.memory.glossary import Glossary
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Unit
from dejadit.options import Options
from dejadit.result import Result
from dejadit.text.languages import Languages
from dejadit.text.terms import Term
from dejadit.translation.reuse import Query
from dejadit.translator import Translator


@dataclass(frozen=True)
class Setup:
    languages: Languages
    models: Sequence[str]
    options: Options
    memories: Sequence[tuple[Languages, str, list[Unit]]]  # Each one's cache scope and units.
    glossaries: Sequence[Sequence[Term]]
    sensitive: Sequence[Rule]


class Worker:
    def __init__(self, setups: Sequence[Any]) -> None:
        os.environ["DEJADIT_THREADS"] = "1"  # Ray gives each worker one core.
        self._setup = setups[0]
        self._translator: Translator | None = None

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        """An error goes back as a result. Raised, it would come with the text in a traceback."""
        outcome: list[Result] | DejaditError
        try:
            outcome = self._translate(pickle.loads(row["queries"]))
        except DejaditError as error:
            outcome = error
        return {"number": row["number"], "outcome": pickle.dumps(outcome)}

    def _translate(self, queries: Sequence[Query]) -> list[Result]:
        self._translator = self._translator or _translator(ray.get(self._setup))
        return self._translator.translate_queries(queries)


def _translator(setup: Setup) -> Translator:
    return Translator(
        *setup.languages,
        memory=[Memory.from_units(pair, units, scope) for pair, scope, units in setup.memories],
        glossary=[Glossary.from_terms(setup.languages, terms) for terms in setup.glossaries],
        model=setup.models,
        options=setup.options,
        sensitive=setup.sensitive,
    )
