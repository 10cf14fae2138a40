"""The features that come from the row and the token, and from no one state."""

import numpy as np

from dejadit.arrays import Array, Floats, Ints, Record, count_of, part
from dejadit.methods.recall.evidence import Facts
from dejadit.methods.recall.features import ORDERS
from dejadit.methods.recall.scan import Scan


@part
def position(line: Record, facts: Facts, scan: Scan, length: int, ranking: Floats) -> None:
    line.first_chance, line.second_chance = np.exp(ranking[0]), np.exp(ranking[1])
    line.nearest_similarity = scan.similarity[scan.nearest[0]]
    for unit in facts.units:
        line.best_score = max(line.best_score, unit.score)
    line.progress = min(length / (len(facts.copy) + 1), 3)
    line.log_length = np.log1p(len(facts.copy)) / 4
    line.context_depth = 1 - count_of(scan.contexts, 0) / ORDERS
    line.is_start = length == 0


@part
def coverage(line: Record, facts: Facts, attention: Floats, alignment: Ints) -> None:
    """What of the input is still to be translated. A new word is one that the best unit lacks."""
    last, total = alignment[-1] if len(alignment) else 0, 0
    for place, word in enumerate(facts.words):
        if not word.is_content:
            continue
        is_new = not word.holders & 1
        line.attention_on_new += attention[place] * is_new
        line.attention_on_unknown += attention[place] * (word.holders == 0)
        if facts.words[place + 1].id == word.id:
            continue
        total += 1
        done = False
        for earlier in alignment:
            done |= facts.words[earlier].id == word.id
        line.untranslated += not done
        line.new_untranslated += (not done and is_new) / 3
        line.new_skipped += (not done and is_new and place < last) / 3
        line.new_share += is_new
    line.untranslated /= max(total, 1)
    line.new_untranslated, line.new_skipped = (
        min(line.new_untranslated, 2),
        min(line.new_skipped, 2),
    )
    line.new_share /= max(total, 1)


@part
def chance(line: Record, score: float, best: float) -> None:
    line.log_chance, line.chance = max(score, -20) / 5, np.exp(score)
    line.is_first = score >= best - 1e-4


@part
def token(line: Record, token: int, kind: Record, source: Ints, history: Ints) -> None:
    offered, used = count_of(source, token), count_of(history, token)
    line.in_input, line.unused_in_input = offered > 0, offered > used
    line.input_run = longest_run(source, history, token) / 4
    line.own_run = longest_run(history, history, token) / 4
    line.uses = min(used, 4) / 4
    line.is_digit, line.is_letter, line.is_capital = kind.is_digit, kind.is_letter, kind.is_capital
    line.is_end, line.starts_word, line.is_unknown = kind.is_end, kind.starts_word, kind.is_unknown
    line.after_copy = len(history) > 0 and count_of(source, history[-1]) > 0
    line.is_stale = line.copied_in_unit * (1 - line.in_input)


@part
def rivals(lines: Array) -> None:
    first, votes, similarity, agreement = lines[0], 0.0, 0.0, 0.0
    for line in lines:
        votes, similarity = max(votes, line.sharp_votes), max(similarity, line.similarity)
        agreement = max(agreement, line.longest_agreement)
    for line in lines:
        line.first_votes, line.first_similarity = first.sharp_votes, first.similarity
        line.first_agreement, line.first_pull = first.longest_agreement, first.pull
        line.best_votes, line.best_similarity, line.best_agreement = votes, similarity, agreement


@part
def longest_run(text: Array, history: Ints, token: int) -> int:
    """The longest ending of history + token that `text` holds, up to four tokens."""
    longest = 0
    for end in range(len(text)):
        if text[end] == token:
            run = 1
            while run < min(4, end + 1, len(history) + 1) and text[end - run] == history[-run]:
                run += 1
            longest = max(longest, run)
    return longest
