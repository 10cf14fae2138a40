"""CTranslate2 on the same model, at its best settings on this machine."""

import functools
import shutil
import time
from pathlib import Path

import ctranslate2

from dejadit import paths
from dejadit.decoding.workers import core_count

BATCH_SIZES = (16, 64, 128)  # And 32, with each layout of threads.


def converted(model: str) -> Path:
    folder = paths.home() / "peer" / model.replace("/", "--")
    if not (folder / "model.bin").exists():
        shutil.rmtree(folder, ignore_errors=True)
        ctranslate2.converters.TransformersConverter(model).convert(folder, quantization="int8")
    return folder


@functools.cache
def engine(model: str, workers: int) -> ctranslate2.Translator:
    threads = {"inter_threads": workers, "intra_threads": core_count() // workers}
    return ctranslate2.Translator(str(converted(model)), compute_type="int8", **threads)


class Peer:
    """Tokens come from dejadit's own tokenizer, so that both engines read the same input."""

    def __init__(self, model, codec, given_engine=None):
        self.model, self.codec, self._given = model, codec, given_engine
        self.pieces = {number: piece for piece, number in codec.tokenizer.source.ids.items()}
        self.workers, self.batch_size = core_count(), 32

    def translate(self, lines):
        sources = [[self.pieces[n] for n in self.codec.source_tokens(line)] for line in lines]
        results = (self._given or engine(self.model, self.workers)).translate_batch(
            sources, beam_size=1, max_batch_size=self.batch_size
        )
        return ["".join(result.hypotheses[0]).replace("▁", " ").strip() for result in results]

    def prompted(self, prompting, lines, batch_size):
        """TM prompting, with dejadit's own search and templates."""
        requests = [plan.request for plan in prompting.plan(list(map(self.codec.protect, lines)))]
        return engine(self.model, core_count()).translate_batch(
            [[self.pieces[n] for n in request.source] for request in requests],
            [[self.pieces[n] for n in request.prefix] for request in requests],
            beam_size=1,
            max_batch_size=batch_size,
        )

    def tune(self, lines, single=False):
        """Keep the settings that are fastest on these lines, and return their time."""
        times, sizes = {}, [(core_count(), size) for size in BATCH_SIZES]
        layouts = [(workers, 32) for workers in {1, core_count()}]
        for self.workers, self.batch_size in layouts if single else layouts + sizes:
            self.translate(lines[:2])
            start = time.perf_counter()
            for batch in [[line] for line in lines] if single else [lines]:
                self.translate(batch)
            times[self.workers, self.batch_size] = time.perf_counter() - start
        self.workers, self.batch_size = min(times, key=times.get)
        return min(times.values())
