from dataclasses import replace

import numpy as np
import pytest
from conftest import T5, TEXTS

from dejadit import Options, Translator
from dejadit.arrays import ints
from dejadit.decoding import batch, beam
from dejadit.decoding.candidates import Candidates
from dejadit.decoding.drafts import Drafter
from dejadit.decoding.request import Request
from dejadit.decoding.sentences import table_of
from dejadit.decoding.tree import Tree


def test_a_draft_continues_the_longest_ending_that_an_example_has():
    drafter = Drafter(lambda: [[1, 2, 3], [9, 8, 2, 7, 6]])
    assert [drafter(output, 2) for output in ([], [5, 2], [8, 2], [3], [4])] == [
        [1],
        [3],
        [7, 6],
        [],
        [],
    ]


@pytest.mark.parametrize("method", ["recall", "plain", "prompt"])
def test_drafts_save_passes_and_change_nothing(pump_memory, monkeypatch, method):
    translator = Translator(
        "en", "de", memory=pump_memory, model=T5, options=Options(method=method)
    )
    assert translator.method  # Its proof takes passes of its own.
    passes, step = [], batch.Batch.step
    monkeypatch.setattr(batch.Batch, "step", lambda self: passes.append(1) or step(self))
    drafted, few = list(map(translator.translate, TEXTS)), len(passes)
    monkeypatch.setattr(batch, "CHEAP_LINES", 0)
    assert list(map(translator.translate, TEXTS)) == drafted
    assert few < (0.8 if method == "recall" else 1) * (len(passes) - few)


class Search:
    """One sentence's search, in which each step's candidates are given. The end token is 1."""

    def __init__(self, request, width):
        self.sentences, self.searches = table_of([request], width), np.zeros(1, beam.SEARCH)
        self.tree, self.searches["newest"] = Tree.empty().with_room(1000), -1
        beam.begin(self.searches, self.tree, *ints([[0], [0], [0]]))

    def extend(self, rows):
        tokens, scores = zip(*rows, strict=True)
        candidates, zeros = (
            Candidates.plain(ints(tokens), np.float32(scores)),
            ints([0] * len(rows)),
        )
        beam.extend(
            self.searches, self.sentences, self.tree, beam.Step(candidates, zeros, zeros, 1)
        )

    def tokens(self, nodes="node", count="rows"):
        (search,) = self.searches
        return [each.tokens for each in self.tree.outputs(search[nodes][: search[count]], 1)]


def test_a_second_choice_is_followed_only_while_it_is_close_and_different():
    def rows_after(*steps):
        search = Search(Request([1], 9, margin=1), 2)
        for step in steps:
            search.extend(step)
        return search.tokens()

    fork = [([5, 6], [-0.5, -1.2])]
    assert rows_after([([5, 6], [-0.1, -2.5])]) == [(5,)]
    assert rows_after(fork) == [(5,), (6,)]
    assert rows_after(fork, [([7, 9], [-2, -3]), ([8, 9], [-0.1, -3])]) == [(6, 8)]
    assert rows_after(fork, [([7, 9], [-0.1, -3]), ([7, 9], [-0.1, -3])]) == [(5, 7)]


def test_a_loop_is_cut_off_before_the_longest_output():
    def length(next_token):
        search = Search(Request([1] * 30, 100, ends_loops=True), 1)
        while rows := search.tokens():
            search.extend([([next_token(len(rows[0]))], [0])])
        return len(search.tokens("ending", "finished")[0])

    assert length(lambda n: 5 + n % 3) == 47
    assert length(lambda n: 5 + n) == 100


def test_a_search_whose_every_way_on_is_barred_ends_with_what_it_has():
    search = Search(Request([1], 9, min_length=3), 1)
    search.extend([([7], [-0.1])])
    search.extend([([1], [-0.1])])
    assert (search.tokens(), search.tokens("ending", "finished")) == ([], [(7,)])


def test_a_wide_request_sees_its_own_candidates_in_a_narrow_batch(t5):
    requests = list(map(Translator("en", "de", model=t5).codec.request, TEXTS[:6]))

    def outputs(width, own):
        running, done = batch.Batch(t5, width), {}
        running.add([*(replace(r, beam=own) for r in requests), requests[0]], range(7))
        while len(running):
            done.update(running.step())
        return [done[n] for n in range(6)]

    assert outputs(1, 6) == outputs(6, 1)
