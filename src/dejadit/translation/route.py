"""Which model translates a pair of languages, or which two that meet in a third."""

import itertools
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dejadit import paths
from dejadit.decoding.codec import Codec
from dejadit.errors import DejaditError, Refused
from dejadit.models.hub.catalogue import PIVOT, Leg, default_ways
from dejadit.models.library import choice_file, load_model
from dejadit.models.runtime.interface import Precision
from dejadit.models.runtime.model import Model
from dejadit.models.tokenizers.direction import stated_pairs
from dejadit.text.languages import Languages, base
from dejadit.translation import proof

_USUAL = [Languages(*pair.split()) for pair in ("en de", "en ru", "en ja", "fr en")]
_FEW_PAIRS = 100  # A model with more has English among its languages.
_log = logging.getLogger(__name__)


class Route(NamedTuple):
    last: Codec  # It writes the target.
    first: Codec | None = None  # It goes before, where no one model serves.

    @property
    def codecs(self) -> list[Codec]:
        return [self.first, self.last] if self.first else [self.last]

    @property
    def models(self) -> list[Model]:
        return [codec.model for codec in self.codecs]

    def __str__(self) -> str:
        return " and then ".join(model.name for model in self.models)


def route_through(models: Sequence[Model], pair: Languages) -> Route:
    """The first that serves the pair, or else two that meet in a language."""
    if len(models) == 1:
        return Route(Codec.shared(models[0], pair))
    if direct := _first_serving(models, pair):
        return Route(direct)
    stated = (stated_pairs(model.tokenizer) for model in models)
    named = (tag for pairs in stated if len(pairs) <= _FEW_PAIRS for own in pairs for tag in own)
    for middle in dict.fromkeys([PIVOT, *named]):
        first = _first_serving(models, Languages(pair.source, middle))
        if first and (last := _first_serving(models, Languages(middle, pair.target))):
            return Route(last, first)
    raise DejaditError(
        f"None of the models {', '.join(model.name for model in models)} translates {pair}, "
        "and no two of them meet in a language. Choose others with --model."
    )


def pairs_through(models: Sequence[Model]) -> list[Languages]:
    """Those that the models name, and those that two of them serve through English."""
    direct = [pair for model in models for pair in stated_pairs(model.tokenizer)]
    sources = {pair.source: None for pair in direct if base(pair.target) == PIVOT}
    targets = {pair.target: None for pair in direct if base(pair.source) == PIVOT}
    pivoted = (Languages(*pair) for pair in itertools.product(sources, targets))
    return [*dict.fromkeys([*direct, *(p for p in pivoted if base(p[0]) != base(p[1]))])]


def usual_codecs(model: Model) -> list[Codec]:
    """For the pairs that it names; or of very many, a few in different scripts."""
    pairs = stated_pairs(model.tokenizer)
    pairs = pairs if 0 < len(pairs) <= len(_USUAL) else [*_USUAL, *pairs[:1]]
    if codecs := [codec for pair in pairs if (codec := _first_serving([model], pair))]:
        return codecs
    raise DejaditError(f"The model {model.name} names no languages. Give --from and --to.")


def _first_serving(models: Iterable[Model], pair: Languages) -> Codec | None:
    for model in models:
        with suppress(DejaditError):
            return Codec.shared(model, pair)
    return None


def default_route(pair: Languages, precision: Precision) -> Route:
    """The first default that the hub offers and that proves itself. The choice is remembered."""
    ways = default_ways(pair)
    choice = choice_file([[leg.models for leg in way] for way in ways])
    numbers = _remembered_first(choice, [str(number) for number in range(len(ways))])
    search = _Search(precision)
    for must_pass in (True, False):
        for number in numbers:
            if route := search.along(ways[int(number)], must_pass):
                _remember(choice, number)
                return route
    if search.refused:
        raise Refused(
            f"The hub offers none of the default models for {pair}: {', '.join(search.refused)}. "
            "Name another with --model."
        )
    raise DejaditError(f"There is no default model for {pair}. Name one with --model.")


class _Search:
    def __init__(self, precision: Precision) -> None:
        self._precision = precision
        self.refused: list[str] = []

    def along(self, way: Sequence[Leg], must_pass: bool) -> Route | None:
        codecs = []
        for leg in way:
            if not (codec := self._for_leg(leg, must_pass)):
                return None
            codecs.append(codec)
        return Route(*reversed(codecs))

    def _for_leg(self, leg: Leg, must_pass: bool) -> Codec | None:
        choice = choice_file(list(leg.models))
        for name in _remembered_first(choice, leg.models):
            if not (codec := self._load(name, leg.languages)):
                continue
            # One that was chosen before, for want of a better, is not given up again.
            failure = proof.failure(codec, proof.BASICS)
            is_taken = not (failure and must_pass) or _remembered(choice) == name
            if failure:
                then = "It is used, for want of another" if is_taken else "The next is tried"
                _log.warning("The default %s. %s.", failure, then)
            if is_taken:
                _remember(choice, name)
                return codec
        return None

    def _load(self, name: str, languages: Languages) -> Codec | None:
        if name not in self.refused:
            try:
                return _first_serving([load_model(name, self._precision)], languages)
            except Refused:
                _log.warning("The hub does not offer %s, so the next default is tried.", name)
                self.refused.append(name)
        return None


def _remembered(choice: Path) -> str:
    return choice.read_text() if choice.exists() else ""


def _remembered_first(choice: Path, candidates: Sequence[str]) -> list[str]:
    return sorted(candidates, key=_remembered(choice).__ne__)


def _remember(choice: Path, candidate: str) -> None:
    if _remembered(choice) != candidate:
        with paths.staged(choice) as scratch:
            scratch.write_text(candidate)
