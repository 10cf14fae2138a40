"""The decoding loop: a running batch that sentences join and leave at any step.

A sentence has a place in each table. A step is a few calls on whole tables, and runs Python for a
sentence only if it has a pin or a ban, if the batch is small enough for drafts, or when it ends.
"""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from dejadit.arrays import Array, Floats, Ints, Ragged, grown, ints, starts_of
from dejadit.decoding import beam
from dejadit.decoding.candidates import Candidates, best_tokens
from dejadit.decoding.constraints import constrain
from dejadit.decoding.request import NextToken, Output, Request, Rescorer
from dejadit.decoding.sentences import SENTENCE, WIDEST, table_of
from dejadit.decoding.tree import Tree
from dejadit.models.runtime.interface import DecoderOutput, Runner
from dejadit.models.runtime.model import NeuralModel

Owner = TypeVar("Owner")
# A pass with few lines waits for the weights to arrive, so up to this many cost little more.
CHEAP_LINES = 28


class Batch(Generic[Owner]):
    """An owner is whatever the caller wants back with a sentence's output."""

    def __init__(self, model: NeuralModel, width: int, rescorer: Rescorer | None = None) -> None:
        self._model, self._runner, self._end = model, model.runner(), model.tokenizer.end
        self._width, self._rescorer = width, rescorer
        self._sentences, self._searches = np.zeros(0, SENTENCE), np.zeros(0, beam.SEARCH)
        self._tree = Tree.empty()
        self._running: dict[int, tuple[Request, Owner]] = {}  # By place.
        self._constrained: set[int] = set()

    def __len__(self) -> int:
        return len(self._running)

    def owners(self) -> list[Owner]:
        return [owner for _, owner in self._running.values()]

    def source_tokens(self) -> int:
        return int(self._sentences["size"] @ (self._searches["rows"] > 0))

    def add(self, requests: Sequence[Request], owners: Sequence[Owner]) -> None:
        places = self._free_places(len(requests))
        roots = self._runner.encode([r.source for r in requests], [r.matches for r in requests])
        self._sentences[places] = table_of(requests, self._width)
        self._searches["root"][places] = roots
        self._tree = self._tree.with_room(len(requests))
        beam.begin(self._searches, self._tree, places, *self._after_prefixes(requests, roots))
        for place, request, owner in zip(places.tolist(), requests, owners, strict=True):
            self._running[place] = request, owner
            if request.pin or request.banned:
                self._constrained.add(place)

    def step(self) -> list[tuple[Owner, Output]]:
        """Advance every row in one decoder pass, and return the sentences that have ended."""
        rows = int(self._searches["rows"].sum())
        if (room := min(CHEAP_LINES // rows - 1, beam.LONGEST_DRAFT)) > 0:
            self._draft(room)
        self._tree = self._tree.with_room((rows + CHEAP_LINES) * (2 * WIDEST + 1))
        lines, nodes = beam.lay_out(self._searches, self._tree), self._tree.nodes
        advance = self._runner.advance(
            lines.states, Ragged(nodes["token"][lines.nodes], lines.starts)
        )
        foci = most_attended(advance.attention[0], self._sentences, lines.owners)
        if len(foci) > rows:  # A drafted token is taken to come from where its line before looked.
            drafted = np.flatnonzero(nodes["parent"][lines.nodes[1:]] == lines.nodes[:-1])
            nodes["focus"][lines.nodes[drafted + 1]] = foci[drafted]
        step = beam.Step(self._candidates(lines, advance), advance.states, foci, self._end)
        running = self._searches["rows"] > 0
        beam.extend(self._searches, self._sentences, self._tree, step)
        return self._take_out(np.flatnonzero(running & (self._searches["rows"] == 0)))

    def _free_places(self, count: int) -> Ints:
        if (size := len(self._running) + count) > (old := len(self._searches)):
            self._sentences = grown(self._sentences, size)
            self._searches = grown(self._searches, size)
            self._searches["newest"][old:] = -1
        return np.flatnonzero(self._searches["rows"] == 0)[:count]

    def _after_prefixes(self, requests: Sequence[Request], roots: Ints) -> tuple[Ints, Ints]:
        """Each one's state before the last token that is forced on it, and that token."""
        forced, states = [[self._model.start, *r.prefix] for r in requests], roots.copy()
        if longer := [n for n, tokens in enumerate(forced) if len(tokens) > 1]:
            fed = Ragged.of([forced[n][:-1] for n in longer])
            states[longer] = self._runner.advance(roots[longer], fed).states[fed.starts[1:] - 1]
        return states, ints([tokens[-1] for tokens in forced])

    def _draft(self, room: int) -> None:
        """Only for a search with one row, and never past its longest output."""
        places = np.flatnonzero(self._searches["rows"] == 1)
        (tokens, starts), _ = self._tree.histories(self._searches["node"][places, 0])
        for place, start, stop in zip(places.tolist(), starts, starts[1:], strict=False):
            request, search = self._running[place][0], self._searches[place]
            count = min(room, request.max_length - (stop - start) - 1)
            if request.drafter and count > 0:
                draft = request.drafter(tokens[start:stop].tolist(), count)
                search["drafted"], search["draft"][: len(draft)] = len(draft), draft

    def _candidates(self, lines: beam.Lines, advance: DecoderOutput) -> Candidates:
        is_rescored = self._rescorer and self._sentences["evidence"][lines.owners, 0].any()
        needs_history = is_rescored or self._constrained
        history = self._tree.histories(lines.nodes if needs_history else lines.nodes[:0])
        every = np.arange(len(lines.nodes))
        step = next_tokens(
            self._model, self._runner, advance, every, self._sentences, lines.owners, history
        )
        if self._rescorer and is_rescored:
            candidates = self._rescorer(step)
        else:
            candidates = Candidates.plain(step.tokens, step.scores)
        for place in self._constrained:
            for line in np.flatnonzero(lines.owners == place).tolist():
                constrain(candidates, step, line, self._running[place][0], self._end)
        return candidates

    def _take_out(self, places: Ints) -> list[tuple[Owner, Output]]:
        if not len(places):
            return []
        searches = self._searches[places]
        self._runner.release(np.ascontiguousarray(searches["root"]))
        endings = searches["ending"][np.arange(2 * WIDEST) < searches["finished"][:, None]]
        outputs, starts = self._tree.outputs(endings, self._end), starts_of(searches["finished"])
        self._constrained.difference_update(places.tolist())
        ended = map(self._running.pop, places.tolist())
        return [
            (owner, _best(outputs[start:stop], request))
            for (request, owner), start, stop in zip(ended, starts, starts[1:], strict=False)
        ]


def _best(outputs: Sequence[Output], request: Request) -> Output:
    fitting = [output for output in outputs if request.fits and request.fits(output.tokens)]
    return max(fitting or outputs, key=lambda output: sum(output.scores) / len(output.scores))


def next_tokens(
    model: NeuralModel,
    runner: Runner,
    advance: DecoderOutput,
    lines: Ints,
    sentences: Array,
    owners: Ints,
    history: tuple[Ragged, Ints],
) -> NextToken:
    logits, banned = runner.logits(advance, lines), model.tokenizer.never_chosen
    tokens, scores, totals = best_tokens(
        runner.shortlist(logits), logits, sentences, owners, banned
    )
    attention, keys = advance.attention[0, lines], advance.keys[lines]
    return NextToken(sentences, owners, *history, attention, keys, logits, totals, tokens, scores)


def most_attended(attention: Floats, sentences: Array, owners: Ints) -> Ints:
    """For each line, the token of its own sentence that it attends to most."""
    first, stop = sentences["skip"][owners, None], sentences["source_length"][owners, None] - 1
    positions = np.arange(attention.shape[1])
    return (attention * ((first <= positions) & (positions < stop))).argmax(axis=1)  # type: ignore[no-any-return]
