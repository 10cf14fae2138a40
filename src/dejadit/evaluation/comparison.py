"""A comparison of systems: what to run on what, and the evaluation that comes of it."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dejadit.errors import DejaditError
from dejadit.evaluation import test_set
from dejadit.evaluation.analysis import Analysis
from dejadit.evaluation.metrics import Scorer
from dejadit.evaluation.results import Evaluation, Failure, SweepPoint
from dejadit.evaluation.systems import Run, System, default_systems, run
from dejadit.formats.sensitive import Rule, read_rules
from dejadit.memory.importing import declared_languages
from dejadit.memory.memory import Memory
from dejadit.paths import StrPath
from dejadit.text.languages import Languages, normalise

HELD_OUT_LINES = 500
_THRESHOLDS = (0.2, 0.4, 0.5, 0.6, 0.8, 0.9)
_MATCH_COUNTS = (1, 2, 4, 8, 16, 24)


@dataclass
class Comparison:
    """With no `systems`, those that show what the memory is worth; with `compare` alone, none."""

    test: StrPath | None = None
    memory: Memory | Sequence[Memory] | None = None
    source: str | None = None
    target: str | None = None
    systems: Sequence[System] | None = None
    compare: Mapping[str, StrPath] = field(default_factory=dict)
    lines: int = HELD_OUT_LINES

    def __post_init__(self) -> None:
        memories = [self.memory] if isinstance(self.memory, Memory) else list(self.memory or ())
        source, target = self.source, self.target
        if memories:
            source, target = source or memories[0].source, target or memories[0].target
        source, target = declared_languages([Path(self.test)] if self.test else [], source, target)
        if not (source and target):
            raise DejaditError("Say which languages to evaluate, with --from and --to.")
        if self.compare and not self.test:
            raise DejaditError("Another engine's output needs the test file that it translates.")
        if self.lines < 1:
            raise DejaditError("Hold out at least one line.")
        self.languages = Languages(normalise(source), normalise(target))
        self.memories = [memory.facing(*self.languages) for memory in memories]
        defaults = default_systems(bool(memories), bool(self.compare))
        self.all_systems = defaults if self.systems is None else self.systems
        labels = [*(system.label for system in self.all_systems), *self.compare]
        if not labels or len(set(labels)) < len(labels):
            raise DejaditError(f"Each system needs a label of its own, but they are {labels}.")

    @functools.cached_property
    def test_set(self) -> test_set.TestSet:
        if self.test:
            return test_set.from_file(Path(self.test), self.languages, self.memories)
        if not self.memories:
            raise DejaditError("Give a test file, or a memory to hold some lines out of.")
        return test_set.hold_out(self.memories, self.lines)

    def runs(self, lines: Sequence[int] | None = None) -> list[Run]:
        """Every system's output for the whole test set, timed; or for some of its lines."""
        whole = self.test_set
        chosen = range(len(whole.sources)) if lines is None else lines
        others = []
        for label, path in self.compare.items():  # First, so that a bad file is found at once.
            outputs = test_set.read_outputs(Path(path), whole)
            others.append(Run(label, [outputs[n] for n in chosen], [[] for _ in chosen]))
        test = whole.only(chosen)
        return [run(s, test, self.languages, lines is None) for s in self.all_systems] + others

    def evaluate(self, sensitive: StrPath | None = None, sweep: bool = False) -> Evaluation:
        rules = read_rules(Path(sensitive)) if sensitive else []
        found = Evaluation(languages=str(self.languages), sensitive_sentences=len(rules))
        if self.test or not rules:
            self._score(found, sweep)
        found.failures = list(self._failures(rules)) if rules else []
        return found

    def _score(self, found: Evaluation, sweep: bool) -> None:
        test, runs = self.test_set, self.runs()
        scorer = Scorer(test.references, self.languages.target)
        analysis = Analysis(test, runs, scorer)
        found.test, found.lines, found.signatures = (
            test.name,
            len(test.sources),
            scorer.signatures(),
        )
        found.systems, found.bands, found.lengths = (
            analysis.systems(),
            analysis.bands(),
            analysis.lengths(),
        )
        if len(runs) > 1:
            found.featured = max(found.systems[1:], key=lambda s: s.scores["BLEU"].value).label
            found.gains, found.losses = analysis.changes(found.featured)
        found.sweeps = list(self._sweep(scorer)) if sweep else []

    def _sweep(self, scorer: Scorer) -> Iterator[SweepPoint]:
        for system in self.all_systems:
            if system.paste or system.options.method == "plain" or not self.memories:
                continue
            trials: list[tuple[str, float]] = [("threshold", value) for value in _THRESHOLDS]
            if system.options.method not in ("prompt", "fragments"):  # Those take one match.
                trials += [("matches", value) for value in _MATCH_COUNTS]
            for setting, value in trials:
                options = replace(system.options, **{setting: value})  # type: ignore[arg-type]
                trial = System(f"{system.label} with {setting} {value}", options, system.model)
                outputs = run(trial, self.test_set, self.languages, latency=False).outputs
                yield SweepPoint(setting, value, system.label, scorer.bleu(outputs))

    def _failures(self, rules: Sequence[Rule]) -> Iterator[Failure]:
        """Baselines that nobody asked for cannot fail the guard."""
        guarded = [system for system in self.all_systems if system.guarded and not system.paste]
        if not guarded:
            raise DejaditError("Sensitive sentences need a system that translates. Give --method.")
        for system in guarded:
            translator = system.translator(self.languages, self.memories)
            results = translator.translate_batch([rule.source for rule in rules])
            for rule, result in zip(rules, results, strict=True):
                if faults := rule.faults(result.target):
                    yield Failure(system.label, rule.line, rule.source, result.target, faults)


def evaluate(
    test: StrPath | None = None,
    *,
    sensitive: StrPath | None = None,
    sweep: bool = False,
    **what: Any,
) -> Evaluation:
    """Score systems on a test file or on held-out lines. `what` goes to `Comparison`."""
    return Comparison(test, **what).evaluate(sensitive, sweep)
