"""The candidates for a row's next token, and what the gate is told about each."""

from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, kernel
from dejadit.decoding.candidates import IMPOSSIBLE
from dejadit.methods.recall.evidence import (
    COPIES,
    FIT,
    FIT_AMONG_UNITS,
    GRIP,
    GRIP_AMONG_UNITS,
    OPENING,
    Facts,
    count_of,
    link_shares,
    unpack,
)
from dejadit.methods.recall.scan import ORDERS, Scan, recall_tokens, scan_states, states_with
from dejadit.methods.recall.source_words import CONTENT
from dejadit.methods.recall.states import COPIED, HEADER_WORDS, LINKS, LOGIT
from dejadit.models.output_layer import Logits, logit

FEATURES = 92  # Their order is that of the gate's weights: fit it again after any change.
RECALLED = 6  # Candidates from the memory, beside the model's own.
_CLOSE = 0.55  # From this similarity on, a unit counts as speaking for a token.
# Bits that describe a token of the vocabulary.
DIGIT, END, WORD_START, LETTER, CAPITAL, UNKNOWN = (1 << bit for bit in range(6))


class Described(NamedTuple):
    """[row, candidate]. Unused places have an IMPOSSIBLE score."""

    tokens: Ints
    scores: Floats  # The model's log-probabilities.
    support: Ints
    features: Floats  # [row, candidate, feature]


class Rows(NamedTuple):
    handles: Ints
    history: Ints  # The tokens so far, row after row.
    alignment: Ints  # The source position that each of them came from.
    history_starts: Ints
    attention: Floats
    keys: Floats  # Standardised.
    logits: Logits
    totals: Floats
    tokens: Ints
    scores: Floats


@kernel
def describe(rows: Rows, kinds: Array) -> Described:
    count, own = rows.tokens.shape
    tokens = np.zeros((count, own + RECALLED), np.int64)
    scores = np.full(tokens.shape, IMPOSSIBLE, np.float32)
    support = np.full(tokens.shape, -1, np.int64)
    features = np.zeros((count, own + RECALLED, FEATURES), np.float32)
    for row in range(count):
        for i in range(own):
            tokens[row, i], scores[row, i] = rows.tokens[row, i], rows.scores[row, i]
        if not rows.handles[row, 0]:
            continue
        facts = unpack(rows.handles[row])
        start, end = rows.history_starts[row], rows.history_starts[row + 1]
        history, attention = rows.history[start:end], rows.attention[row]
        scan = scan_states(facts, rows.keys[row], history)
        shared = np.zeros(11, np.float32)
        _row_features(shared[:5], facts, scan, len(history))
        _cover_features(shared[5:], facts, attention, rows.alignment[start:end])
        used = recall_tokens(scan, tokens[row], own)
        holding = states_with(scan, tokens[row, :used])
        values = _score(scores[row, :used], tokens[row], rows.logits, row, rows.totals[row])
        for i in range(used):
            token, line, value = tokens[row, i], features[row, i], values[i]
            _model_features(line[:5], scores[row, i], rows.scores[row])
            nearest, holders = _memory_features(line[5:27], token, holding, facts, scan)
            _text_features(line[27:40], token, kinds[token], facts.copy, history)
            copied_in_unit, in_input = line[26], line[27]
            line[40] = copied_in_unit * (1 - in_input)  # Stale.
            line[41:52] = shared
            if nearest >= 0:
                _link_features(line[52:63], nearest, facts, scan, attention, kinds)
                _company_features(line[63:70], holders, scan.units[nearest], facts)
                # How much less the model expects the token now than it did in that unit.
                change = value - facts.states.view(np.float32)[nearest, LOGIT]
                line[70] = min(max(change / 4, -3), 3)
                line[71] = line[70] * max(scan.similarity[nearest] - 0.5, 0) * 2
                _trust_features(line[72:81], nearest, facts, scan, rows.totals[row])
                _ahead_features(line[81:85], nearest, facts, scan, history)
                line[85] = min(line[79], 1) * line[5]  # Its votes, if its unit is to be trusted.
                support[row, i] = scan.units[nearest] if scan.similarity[nearest] > _CLOSE else -1
        _rival_features(features[row])
    return Described(tokens, scores, support, features)


@kernel
def _score(scores: Floats, tokens: Ints, logits: Logits, row: int, total: float) -> Floats:
    """Fills in log-probabilities, and returns logits. `total` may lack a recalled token's."""
    values = np.empty(len(scores), np.float32)
    for i in range(len(scores)):
        values[i] = logit(logits, row, tokens[i])
    peak = values.max()
    total = max(total, peak + np.log(np.exp(values - peak).sum()))
    scores[:] = np.maximum(values - total, -60)
    return values


@kernel
def _model_features(line: Floats, score: float, ranking: Floats) -> None:
    line[0] = max(score, -20) / 5
    line[1] = np.exp(score)
    line[2] = score >= ranking[0] - 1e-4
    line[3] = np.exp(ranking[0])
    line[4] = np.exp(ranking[1])


@kernel
def _memory_features(
    line: Floats, token: int, states: Ints, facts: Facts, scan: Scan
) -> tuple[int, int]:
    """Returns the nearest state that has the token, or -1, and a bit for each unit that has it."""
    nearest, longest, holders = -1, 0, 0
    for state in states:
        if scan.tokens[state] != token:
            continue
        unit, run = scan.units[state], scan.agreement[state]
        if nearest < 0 or scan.similarity[state] > scan.similarity[nearest]:
            nearest = state
        holders, longest = holders | 1 << unit, max(longest, run)
        line[0] += scan.weights[0, state]
        line[1] += scan.weights[1, state]
        line[2] = max(line[2], facts.scores[unit])
        line[3] = max(line[3], facts.scores[unit] * scan.similarity[state])
        line[4] = max(line[4], facts.scores[unit] * run / ORDERS)
        line[5] += (scan.similarity[state] > _CLOSE) / 8
        for order in range(run):
            line[6 + order] += 1 / (scan.contexts[order] + 0.5)
    if nearest < 0:
        return -1, 0
    unit, units = scan.units[nearest], _bits(holders)
    line[11] = 1
    line[12] = scan.similarity[nearest]
    line[13] = 4 * (scan.similarity[nearest] - scan.similarity[scan.nearest[0]])
    line[14] = np.log(1.02 - min(scan.similarity[nearest], 1)) / 2
    line[15] = facts.scores[unit]
    line[16] = facts.scores[unit] >= facts.scores.max()
    line[17] = scan.agreement[nearest] / ORDERS
    line[18] = longest / ORDERS
    line[19] = np.log1p(units) / 2
    line[20] = units / len(facts.counts)
    line[21] = facts.states[nearest, COPIED]
    return nearest, holders


@kernel
def _longest_run(text: Array, history: Ints, token: int) -> int:
    """The longest ending of history + token that `text` holds, up to four tokens."""
    longest = 0
    for end in range(len(text)):
        if text[end] == token:
            run = 1
            while run < min(4, end + 1, len(history) + 1) and text[end - run] == history[-run]:
                run += 1
            longest = max(longest, run)
    return longest


@kernel
def _text_features(line: Floats, token: int, kind: int, source: Array, history: Ints) -> None:
    offered, used = count_of(source, token), count_of(history, token)
    line[0] = offered > 0
    line[1] = offered > used
    line[2] = _longest_run(source, history, token) / 4
    line[3] = _longest_run(history, history, token) / 4
    line[4] = min(used, 4) / 4
    for bit in range(6):
        line[5 + bit] = (kind >> bit) & 1
    line[11] = len(history) > 0 and count_of(source, history[-1]) > 0
    line[12] = len(history) == 0


@kernel
def _row_features(line: Floats, facts: Facts, scan: Scan, position: int) -> None:
    line[0] = scan.similarity[scan.nearest[0]]
    line[1] = facts.scores.max()
    line[2] = min(position / (len(facts.copy) + 1), 3)
    line[3] = np.log1p(len(facts.copy)) / 4
    line[4] = 1 - count_of(scan.contexts, 0) / ORDERS


@kernel
def _cover_features(line: Floats, facts: Facts, attention: Floats, alignment: Ints) -> None:
    """What of the input is still to be translated, and whether the best unit knows it."""
    last = alignment[-1] if len(alignment) else 0
    total = 0
    for position, word in enumerate(facts.words):
        if not word & CONTENT:
            continue
        novel = not facts.holders[position] & 1
        line[0] += attention[position] * novel
        line[1] += attention[position] * (facts.holders[position] == 0)
        if facts.words[position + 1] == word:
            continue
        total += 1
        done = False
        for earlier in alignment:
            done |= facts.words[earlier] == word
        line[2] += not done
        line[3] += (not done and novel) / 3
        line[4] += (not done and novel and position < last) / 3
        line[5] += novel
    line[2] /= max(total, 1)
    line[3], line[4] = min(line[3], 2), min(line[4], 2)
    line[5] /= max(total, 1)


@kernel
def _link_features(
    line: Floats, state: int, facts: Facts, scan: Scan, attention: Floats, kinds: Array
) -> None:
    """Whether the source words that this state translates are the input's, or only the unit's."""
    unit = scan.units[state]
    line[0], line[1], line[2] = link_shares(facts.states, state)
    words = 0  # Look on to the end of this target word, and then of the next two.
    for ahead in range(state, min(state + 12, len(scan.units))):
        words += ahead > state and kinds[scan.tokens[ahead]] & WORD_START > 0
        if words > 2 or scan.units[ahead] != unit:
            break
        present, absent, _ = link_shares(facts.states, ahead)
        place = 3 if words == 0 else 5
        line[place], line[place + 1] = max(line[place], present), max(line[place + 1], absent)
    for position, word in enumerate(facts.words):
        if not word:
            continue
        foreign = not (facts.holders[position] >> unit) & 1
        line[7 + (word & CONTENT)] += attention[position] * foreign
        for field in range(LINKS, HEADER_WORDS):
            link = facts.states[state, field]
            if link >> 8 == word:
                line[9] += np.sqrt(attention[position] * (link & 255) / 256)
    line[10] = line[4] * line[8]


@kernel
def _company_features(line: Floats, holders: int, unit: int, facts: Facts) -> None:
    """Whether, among the units, the token goes with a word of the input or with one that it lacks.

    This still tells where attention does not, when the memory's word surprises the model.
    """
    for position, word in enumerate(facts.words):
        if word & CONTENT:
            line[0] = max(line[0], _overlap(holders, facts.holders[position]))
            if not (facts.holders[position] >> unit) & 1:
                line[1] += (facts.words[position + 1] != word) / 6
    for others in facts.extras[unit]:
        line[2] = max(line[2], _overlap(holders, others))
        line[3] += (others != 0) / 6
    line[1] = min(line[1], 1)
    line[4] = 2 * (line[2] - line[0])
    line[5] = facts.extras[unit, 0] == 0
    line[6] = len(facts.counts) / 16


@kernel
def _trust_features(line: Floats, state: int, facts: Facts, scan: Scan, total: float) -> None:
    """Whether the state's unit looks like a true translation, and the state like a sure choice."""
    unit, own = scan.units[state], facts.states.view(np.float32)[state, LOGIT]
    first, traits = facts.counts[:unit].sum(), facts.traits[unit]
    line[0] = min(max(traits[FIT_AMONG_UNITS] / 3, -3), 3)
    line[1] = min(max((own - traits[FIT]) / 5, -3), 3)
    line[2] = min(max((own - total) / 5, -3), 3)
    line[3] = min(max(np.log(facts.counts[unit] / (len(facts.copy) + 1)), -2), 2)
    line[4] = traits[COPIES]
    line[5] = (state - first) / facts.counts[unit]
    line[6], line[7] = 2 * traits[GRIP], min(traits[GRIP_AMONG_UNITS], 1.5)
    line[8] = min(max(traits[OPENING] / 5, -3), 3)


@kernel
def _ahead_features(line: Floats, state: int, facts: Facts, scan: Scan, history: Ints) -> None:
    """How much of the state's unit has been said, and whether what follows it is stale or said."""
    unit = scan.units[state]
    first = facts.counts[:unit].sum()
    for earlier in range(first, state):
        line[0] += (count_of(history, scan.tokens[earlier]) > 0) / (state - first)
    for token in history:
        line[1] += (count_of(scan.tokens[first : first + facts.counts[unit]], token) > 0) / len(
            history
        )
    for ahead in range(state + 1, min(state + 4, first + facts.counts[unit])):
        token = scan.tokens[ahead]
        line[2] += (facts.states[ahead, COPIED] and not count_of(facts.copy, token)) / 2
        line[3] += (_longest_run(history, scan.tokens[first:ahead], token) > 1) / 2


@kernel
def _rival_features(lines: Floats) -> None:
    """What the memory says for the model's own choice, and for its best-backed candidate."""
    for place, feature in enumerate((5, 17, 23)):  # Votes, similarity and agreement.
        best = lines[:, feature].max()
        for line in range(len(lines)):
            lines[line, 86 + place], lines[line, 89 + place] = lines[0, feature], best


@kernel
def _overlap(first: int, second: int) -> float:
    """Dice's coefficient of two sets of units, damped where they are small."""
    return 2 * _bits(first & second) / (_bits(first) + _bits(second) + 0.5)


@kernel
def _bits(value: int) -> int:
    count = 0
    while value:
        value &= value - 1
        count += 1
    return count
