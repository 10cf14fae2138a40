"""What a model must show of itself for a pair of languages, on the machine where it runs."""

import json
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from dejadit.decoding.codec import Codec
from dejadit.decoding.request import Decoding, Output, Request
from dejadit.decoding.scheduler import BatchKind, decode_all
from dejadit.decoding.scoring import along
from dejadit.errors import Unavailable
from dejadit.formats.entry import checked_entry
from dejadit.memory.memory import Memory
from dejadit.methods.base import Method, Plain
from dejadit.methods.recall.method import Recall
from dejadit.models.library import load_in_float
from dejadit.options import Options
from dejadit.paths import staged
from dejadit.text.languages import identity
from dejadit.text.scripts import script_share
from dejadit.translation.samples import samples

_ENDING, _IN_SCRIPT, _AGREEING = 0.7, 0.6, 0.85  # The least shares that pass.
_TOLERANCE = 0.05  # In likeness to the units.


class _Verdict(NamedTuple):
    passed: bool
    measured: str


@dataclass(frozen=True)
class Proof:
    model: str
    languages: str
    test: str
    passed: bool
    measured: str


def _requests(codec: Codec, method: Method) -> list[Request]:
    sentences = list(map(codec.protect, samples(codec.languages.source)))
    return [plan.request for plan in method.plan(sentences)]


def _outputs(codec: Codec, method: Method) -> list[Output]:
    """For the samples, with no guard or remedy."""
    requests, outputs = _requests(codec, method), dict[int, Output]()

    def decode(number: int) -> Decoding[None]:
        outputs[number] = yield requests[number]

    sizes = {number: len(request.source) for number, request in enumerate(requests)}
    decode_all(sizes, BatchKind(codec.model, 1, method.rescorer), lambda own: [*map(decode, own)])
    return [outputs[number] for number in sizes]


def _ends(codec: Codec, alone: Sequence[Output]) -> _Verdict:
    ended = sum(output.ended for output in alone)
    return _Verdict(ended >= _ENDING * len(alone), f"{ended} of {len(alone)}")


def _writes_script(codec: Codec, alone: Sequence[Output]) -> _Verdict:
    text = " ".join(codec.text(output.tokens) for output in alone)
    share = script_share(text, codec.languages.target) * any(map(str.isalpha, text))
    return _Verdict(share >= _IN_SCRIPT, f"{share:.0%} of its letters")


def _agrees(codec: Codec, alone: Sequence[Output]) -> _Verdict:
    model = codec.model
    with tempfile.TemporaryDirectory(prefix=".staged-", dir=model.folder.parent) as scratch:
        twin = load_in_float(model, Path(scratch, "model")) if model.takes_matches else None
        if twin is None:
            return _Verdict(True, "not tested")
        requests = _requests(codec, Plain(codec))
        view = along(Codec(twin, codec.languages), requests, [o.tokens for o in alone])
    share = float(np.mean(view.tokens[:, 0] == [t for output in alone for t in output.tokens]))
    return _Verdict(share >= _AGREEING, f"{share:.0%} of its tokens")


def _follows(codec: Codec, alone: Sequence[Output]) -> _Verdict:
    """The units abbreviate, which a model seldom does on its own."""
    wanted = samples(codec.languages.target, is_short=True)
    if not (wanted and codec.model.takes_matches):
        return _Verdict(True, "not tested")
    entries = map(checked_entry, samples(codec.languages.source), wanted, [""] * len(wanted))
    memory = Memory.from_entries("proof", codec.languages, entries)
    try:
        recalled = _outputs(codec, Recall(codec, [memory], Options()))
    finally:
        memory.states.clear()
    before, after = (
        np.mean([*map(Indel.normalized_similarity, (codec.text(o.tokens) for o in own), wanted)])
        for own in (alone, recalled)
    )
    measured = f"{after:.0%} like the units, and {before:.0%} without them"
    return _Verdict(bool(after >= before - _TOLERANCE), measured)


FOLLOWS = "follows a unit"
TESTS: dict[str, Callable[[Codec, Sequence[Output]], _Verdict]] = {
    "ends its sentences": _ends,
    "writes the target's script": _writes_script,
    "agrees with float": _agrees,
    FOLLOWS: _follows,
}
BASICS = [name for name in TESTS if name != FOLLOWS]


def prove(codec: Codec, tests: Sequence[str] = tuple(TESTS), again: bool = False) -> list[Proof]:
    """The results are kept beside the model, so each test runs once."""
    names = (name for tag in codec.languages for name in identity(tag))  # Regions share a proof.
    path = codec.model.folder / f"proof-{'-'.join(names)}.json"
    known = json.loads(path.read_bytes()) if path.exists() else {}
    if missing := [name for name in tests if again or name not in known]:
        alone = _outputs(codec, Plain(codec))
        for name in missing:
            known[name] = TESTS[name](codec, alone) if alone else _Verdict(True, "not tested")
        with suppress(Unavailable), staged(path) as scratch:
            scratch.write_text(json.dumps(known))
    return [Proof(codec.model.name, str(codec.languages), name, *known[name]) for name in tests]


def failure(codec: Codec, tests: Sequence[str]) -> str:
    """The first test that it fails, in words; or nothing."""
    findings = codec.model.shared(("proof", codec.languages, *tests), lambda: prove(codec, tests))
    return next(
        (
            f'{f.model} fails the test "{f.test}" for {f.languages} ({f.measured})'
            for f in findings
            if not f.passed
        ),
        "",
    )
