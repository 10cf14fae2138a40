import pytest
from conftest import T5, TEXTS

from dejadit import Options, Translator
from dejadit.decoding import batch
from dejadit.decoding.beam import Beam
from dejadit.decoding.drafts import Drafter
from dejadit.decoding.request import Request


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
    passes, step = [], batch.Batch.step
    monkeypatch.setattr(batch.Batch, "step", lambda self: passes.append(1) or step(self))
    drafted, few = list(map(translator.translate, TEXTS)), len(passes)
    monkeypatch.setattr(batch, "CHEAP_LINES", 0)
    assert list(map(translator.translate, TEXTS)) == drafted
    assert few < (0.8 if method == "recall" else 1) * (len(passes) - few)


def test_a_second_choice_is_followed_only_while_it_is_close_and_different():
    def rows_after(*steps):
        beam = Beam(Request([1], 9, margin=1), None, 0, 1, 2)
        for step in steps:
            beam.extend(
                [None] * len(step), [(*row, [-1, -1], [False] * 2) for row in step], [0] * len(step)
            )
        return [row.output.tokens for row in beam.rows]

    fork = [([5, 6], [-0.5, -1.2])]
    assert rows_after([([5, 6], [-0.1, -2.5])]) == [(5,)]
    assert rows_after(fork) == [(5,), (6,)]
    assert rows_after(fork, [([7, 9], [-2, -3]), ([8, 9], [-0.1, -3])]) == [(6, 8)]
    assert rows_after(fork, [([7, 9], [-0.1, -3]), ([7, 9], [-0.1, -3])]) == [(5, 7)]


def test_a_loop_is_cut_off_before_the_longest_output():
    def length(next_token):
        beam = Beam(Request([1] * 30, 100, ends_loops=True), None, 0, 1, 1)
        while beam.rows:
            beam.extend(
                [None], [([next_token(len(beam.rows[0].output.tokens))], [0], [-1], [False])], [0]
            )
        return len(beam.best().tokens)

    assert length(lambda n: 5 + n % 3) == 47
    assert length(lambda n: 5 + n) == 100


def test_a_search_whose_every_way_on_is_barred_ends_with_what_it_has():
    end = 1
    beam = Beam(Request([1], 9, min_length=3), None, 0, end, 1)
    beam.extend([None], [([7], [-0.1], [-1], [False])], [0])
    beam.extend([None], [([end], [-0.1], [-1], [False])], [0])
    assert not beam.rows
    assert beam.best().tokens == (7,)
