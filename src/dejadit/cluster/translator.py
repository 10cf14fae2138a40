"""A translator whose sentences go through Ray Data. Files are read and written on this machine."""

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import ray

from dejadit import progress
from dejadit.cluster.checkpoints import Checkpoint
from dejadit.cluster.worker import Setup, Worker
from dejadit.errors import DejaditError
from dejadit.iterables import chunks
from dejadit.result import Result
from dejadit.translation.reuse import Query
from dejadit.translator import Translator

CHUNK = 400  # Segments. A worker's batch empties at each chunk's end, and a kill loses one.
_log = logging.getLogger(__name__)


@contextmanager
def resumable() -> Iterator[Callable[..., Translator]]:
    """Makes translators, whose finished chunks are kept until the block has succeeded."""
    checkpoints: list[Checkpoint] = []
    yield partial(ClusterTranslator, checkpoints)
    for checkpoint in checkpoints:
        checkpoint.path.unlink(missing_ok=True)


class ClusterTranslator(Translator):
    def __init__(self, checkpoints: list[Checkpoint], *arguments: Any, **more: Any) -> None:
        super().__init__(*arguments, **more)
        self._checkpoints = checkpoints

    def _results(self, queries: Sequence[Query]) -> list[Result]:
        parts, settings = list(chunks(dict.fromkeys(queries), CHUNK)), self.settings()
        checkpoints = [Checkpoint(settings, part) for part in parts]
        self._checkpoints += checkpoints
        done = {n: found for n, each in enumerate(checkpoints) if (found := each.load())}
        if done:
            _log.info("Resuming: %d of %d chunks are done.", len(done), len(parts))
        pending = {n: part for n, part in enumerate(parts) if n not in done}
        with progress.task("Translating", len(pending)) as advance:
            for number, results in self._spread(pending) if pending else ():
                checkpoints[number].save(results)
                done[number] = results
                advance(1)
        known = {q: r for n, part in enumerate(parts) for q, r in zip(part, done[n], strict=True)}
        return [known[query] for query in queries]

    def _spread(self, parts: dict[int, list[Query]]) -> Iterator[tuple[int, list[Result]]]:
        rows = [{"number": n, "queries": pickle.dumps(part)} for n, part in parts.items()]
        resource, each = ("GPU", {"num_gpus": 1}) if self.options.device == "cuda" else ("CPU", {})
        if not (workers := min(int(ray.cluster_resources().get(resource, 0)), len(rows))):
            raise DejaditError(f"The Ray cluster has no {resource} to work on.")
        translated = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            Worker,
            fn_constructor_args=([ray.put(self._setup())],),
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
            num_cpus=1,
            **each,  # type: ignore[arg-type]
        )
        for batch in translated.iter_batches(
            batch_size=None, prefetch_batches=0, batch_format="pyarrow"
        ):
            for row in batch.to_pylist():  # type: ignore[union-attr]
                if isinstance(outcome := pickle.loads(row["outcome"]), DejaditError):
                    raise outcome
                yield row["number"], outcome

    def _setup(self) -> Setup:
        memories = [
            (m.store.languages, m.states.scope, list(m.store.units(with_sentences=True)))
            for m in self.memories
        ]
        glossaries = list(map(list, self.glossaries))
        return Setup(
            self.languages,
            [model.name for model in self.route.models],
            self.options,
            memories,
            glossaries,
            self.sensitive,
        )
