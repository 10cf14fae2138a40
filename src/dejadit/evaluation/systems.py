"""The systems under comparison, and running them on a test set."""

import itertools
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dejadit.errors import DejaditError
from dejadit.evaluation.test_set import TestSet
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match
from dejadit.options import Options, TemplateName
from dejadit.result import Result
from dejadit.text.languages import Languages
from dejadit.translator import Translator

Named = str | tuple[str, ...]  # A model, or several that serve together.
_SINGLES = 30  # Sentences translated one at a time, for the latency.
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class System:
    label: str
    options: Options = field(default_factory=Options)
    model: Named | None = None
    paste: bool = False  # Give the best match's target as it is, with no model.
    guarded: bool = True  # Whether it must pass the sensitive sentences.

    def translator(self, languages: Languages, memories: Sequence[Memory]) -> Translator:
        return Translator(*languages, memory=memories, model=self.model, options=self.options)


@dataclass(frozen=True)
class Run:
    label: str
    outputs: list[str]
    matches: list[list[Match]]
    words_per_second: float | None = None
    p90_ms: float | None = None


def as_compared(models: Sequence[str], languages: Languages, options: Options) -> list[Named]:
    """Several models are compared, unless it takes two of them to serve the pair."""
    is_pivot = len(models) > 1 and Translator(*languages, model=models, options=options).route.first
    return [tuple(models)] if is_pivot else list(models)


def combine(
    methods: Sequence[str],
    templates: Sequence[TemplateName] = (),
    models: Sequence[Named] = (),
    options: Options | None = None,
) -> list[System]:
    """Each method with each model, and prompting with each template. "paste" needs neither."""
    options, systems = options or Options(), {}
    names: Sequence[Named | None] = models or [None]
    for model, method in itertools.product(names, methods):
        if method == "paste":
            systems["paste"] = System("paste", paste=True)
            continue
        joins: Sequence[TemplateName | None] = templates if method == "prompt" else ()
        for template in joins or [None]:
            parts = [method, template, str(model) if len(models) > 1 else None]
            label = " ".join(filter(None, parts))
            chosen = replace(options, method=method, template=template or options.template)  # type: ignore[arg-type]
            systems[label] = System(label, chosen, model)
    return list(systems.values())


def default_systems(
    has_memory: bool,
    has_others: bool,
    templates: Sequence[TemplateName] = (),
    models: Sequence[Named] = (),
    options: Options | None = None,
) -> list[System]:
    """What shows a memory's worth: the model alone, the best match alone, and the two together."""
    if not has_memory:
        return combine(["plain"], (), models, options) if models or not has_others else []
    baselines = [
        replace(s, guarded=False) for s in combine(["plain", "paste"], (), models, options)
    ]
    return baselines + combine(["prompt" if templates else "auto"], templates, models, options)


def best_matches(test: TestSet) -> list[list[Match]]:
    """For each line, its best match in any memory, if it has one at all."""
    found = [memory.search_batch(test.sources, 1, 0) for memory in test.memories]
    return [
        sorted(itertools.chain(*matches), key=lambda match: -match.score)[:1]
        for _, *matches in zip(test.sources, *found, strict=True)
    ]


def run(system: System, test: TestSet, languages: Languages, latency: bool = True) -> Run:
    if not test.memories and (system.paste or system.options.method not in ("auto", "plain")):
        raise DejaditError(f"The system {system.label!r} needs a memory. Give one with --memory.")
    _log.info("Running %s on %s lines.", system.label, f"{len(test.sources):,}")
    if system.paste:
        matches = best_matches(test)
        return Run(system.label, [found[0].target if found else "" for found in matches], matches)
    translator = system.translator(languages, test.memories)
    translator.translate_batch(test.sources[:1])  # Loading is no part of the speed.
    seconds, results = _timed(translator, test.sources)
    words = sum(len(source.split()) for source in test.sources)
    sample = test.sources[:: max(len(test.sources) // _SINGLES, 1)][:_SINGLES] if latency else []
    singles = [_timed(translator, [source])[0] for source in sample]
    return Run(
        system.label,
        [result.target for result in results],
        [result.matches for result in results],
        words / seconds,
        1000 * float(np.percentile(singles, 90)) if singles else None,
    )


def _timed(translator: Translator, sources: Sequence[str]) -> tuple[float, list[Result]]:
    start = time.perf_counter()
    results = translator.translate_batch(sources)
    return time.perf_counter() - start, results
