"""A first run's compiling, done by a second process while this one fetches and prepares its model.

That process runs each kernel on a made-up sentence. Numba keeps the results on disk, where this
one then finds them. If it fails or is late, the kernels are simply compiled here.
"""

import atexit
import inspect
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from dejadit import progress
from dejadit.arrays import Ragged, ints
from dejadit.decoding import beam
from dejadit.decoding.candidates import Candidates, best_tokens
from dejadit.decoding.request import NextToken, Request
from dejadit.decoding.sentences import table_of
from dejadit.decoding.tree import Tree
from dejadit.decoding.workers import core_count
from dejadit.formats.entry import checked_entry
from dejadit.memory.memory import Memory
from dejadit.methods.recall.describing import Describer
from dejadit.methods.recall.evidence import UnitEvidence
from dejadit.methods.recall.features import TOKEN_KIND
from dejadit.methods.recall.gate import Gate
from dejadit.methods.recall.senses import align_words
from dejadit.methods.recall.source_words import SOURCE_WORD
from dejadit.methods.recall.states import store
from dejadit.methods.recall.weights import GateWeights
from dejadit.models.runtime.model import Forced
from dejadit.models.runtime.output_layer import Logits, OutputWeights, shortlists
from dejadit.models.runtime.sparse import relu_product
from dejadit.text.languages import Languages

_PATIENCE = 120  # Seconds.
_LINE, _ONE = np.ones((1, 8), np.float32), ints([0])
_helpers: dict[str, "subprocess.Popen[bytes]"] = {}
_lock = threading.Lock()


def start(with_memory: bool) -> None:
    job, sample = ("recall", align_words) if with_memory else ("decoding", beam.extend)
    with _lock, suppress(OSError):
        if job not in _helpers and _can_help() and _is_missing(sample):
            silent: dict[str, Any] = dict.fromkeys(
                ("stdin", "stdout", "stderr"), subprocess.DEVNULL
            )
            # It must import this very package, and nothing from the current folder.
            paths = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
            command = [sys.executable, "-P", "-m", __name__, job]
            _helpers[job] = subprocess.Popen(command, env=paths, **silent)
            atexit.register(_helpers[job].kill)


def wait() -> None:
    """For recall's kernels. This process compiles those of the search meanwhile."""
    if (helper := _helpers.get("recall")) and helper.poll() is None:
        with (
            progress.task("Compiling, for the first run only"),
            suppress(subprocess.TimeoutExpired),
        ):
            _search()
            helper.wait(_PATIENCE)


def _can_help() -> bool:
    """In a frozen or embedding program, the executable is that program."""
    return core_count() > 1 and Path(sys.executable or "").name.lower().startswith("python")


def _is_missing(kernel: Any) -> bool:
    """Whether Numba has a folder for it, with nothing there that is newer than its source."""
    if not (folder := kernel.stats.cache_path):
        return False
    source = Path(inspect.getfile(kernel.py_func))
    kept = Path(folder).glob(f"{source.stem}.{kernel.__name__}-*.nbi")
    return not any(path.stat().st_mtime >= source.stat().st_mtime for path in kept)


def _logits() -> Logits:
    table = OutputWeights.of(_LINE, None, int8=True)
    for array in table:
        array.setflags(write=False)  # As a mapped file is.
    return Logits(table, _LINE)


def _decoding() -> None:
    relu_product(_LINE[:, :1], _logits().table.weights)
    sentences, searches = table_of([Request([0], 1)]), np.zeros(1, beam.SEARCH)
    tokens, scores, _ = best_tokens(shortlists(_LINE[:, :1]), _logits(), sentences, _ONE, _ONE > 0)
    tree, searches["newest"] = Tree.empty().with_room(8), -1
    beam.begin(searches, tree, _ONE, _ONE, _ONE)
    tree.histories(beam.lay_out(searches, tree).nodes)
    beam.extend(
        searches, sentences, tree, beam.Step(Candidates.plain(tokens, scores), _ONE, _ONE, 0)
    )


def _recall() -> None:
    words = np.zeros(8, SOURCE_WORD)
    unit = store(Forced(_LINE, _LINE[None], _LINE[0, :1]), words, [0], ints([0, 1]), set())
    request = Request([0], 1, evidence=UnitEvidence([unit], [1], [0], words, GateWeights.shipped()))
    seen = (_LINE, _LINE, _logits(), _LINE[0], np.zeros((1, 8), np.int64), -_LINE)
    step = NextToken(table_of([request]), _ONE, Ragged.of([[0]]), _ONE, *seen)
    Gate(Describer(np.zeros(1, TOKEN_KIND), lambda keys: keys))(step)


def _search() -> None:
    memory = Memory.from_entries("sample", Languages("en", "de"), [checked_entry("a b", "a", "")])
    memory.index().top_and_cover("a", 1, 0, 2)


if __name__ == "__main__":
    {"decoding": _decoding, "recall": _recall}[sys.argv[1]]()
