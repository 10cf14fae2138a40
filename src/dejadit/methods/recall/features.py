"""The candidates for a row's next token, and what the gate is told about each."""

from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, fast_exp, kernel
from dejadit.decoding.candidates import IMPOSSIBLE, insert_ranked
from dejadit.methods.recall.evidence import Facts, unpack
from dejadit.methods.recall.states import COPIED, HEADER_WORDS, MIDDLE, SCALE, TOKEN

FEATURES = 46
RECALLED = 6  # Candidates from the memory, beside the model's own.
_NEIGHBOURS = 16
_ORDERS = 5  # The longest run of agreeing tokens that is told apart.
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
    history_starts: Ints
    keys: Floats  # Standardised.
    logits: Floats
    totals: Floats
    tokens: Ints
    scores: Floats


class _Scan(NamedTuple):
    """How each state relates to the row as it stands."""

    tokens: Ints
    units: Ints
    similarity: Floats
    agreement: Ints  # How many tokens before it are the row's last tokens.
    weights: Floats  # [sharp or soft, state], each summing to one
    contexts: Floats  # [n]: states with an agreement above n
    nearest: Ints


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
        history = rows.history[rows.history_starts[row] : rows.history_starts[row + 1]]
        scan = _scan(facts, rows.keys[row], history)
        for i in range(_recall_tokens(scan, tokens[row], own)):
            token, line = tokens[row, i], features[row, i]
            scores[row, i] = max(rows.logits[row, token] - rows.totals[row], np.float32(-60))
            _model_features(line[:5], scores[row, i], rows.scores[row])
            support[row, i] = _memory_features(line[5:27], token, facts, scan)
            _text_features(line[27:40], token, kinds[token], facts.source, history)
            line[40] = line[26] * (1 - line[27])  # Stale: copied in the unit, absent from the input.
            _row_features(line[41:], facts, scan, len(history))
    return Described(tokens, scores, support, features)


@kernel
def _similarities(states: Array, key: Floats) -> Floats:
    """Cosines, in integer arithmetic."""
    octets, scales = states.view(np.uint8), states.view(np.float32)
    peak = np.float32(1e-12)
    for value in key:
        peak = max(peak, abs(value))
    query = np.empty(len(key), np.int16)
    total, squares = 0, 0
    for i in range(len(key)):
        query[i] = np.rint(key[i] * (np.float32(127) / peak))
        total += query[i]
        squares += query[i] * query[i]
    half = len(key) // 2
    low, high = query[:half], query[half:]
    result = np.empty(len(states), np.float32)
    for state in range(len(states)):
        packed, dot = octets[state, 4 * HEADER_WORDS :], np.int32(0)
        for i in range(half):
            pair = np.int16(packed[i] & 15) * low[i] + np.int16(packed[i] >> 4) * high[i]
            dot = np.int32(dot + np.int16(pair))
        result[state] = (dot - MIDDLE * total) * scales[state, SCALE]
    return result / np.float32(np.sqrt(squares + 1e-9))


@kernel
def _scan(facts: Facts, key: Floats, history: Ints) -> _Scan:
    similarity = _similarities(facts.states, key)
    size = len(similarity)
    tokens, units = np.empty(size, np.int64), np.empty(size, np.int64)
    agreement, contexts = np.zeros(size, np.int64), np.zeros(_ORDERS, np.float32)
    nearest, ranks = np.zeros(_NEIGHBOURS, np.int64), np.full(_NEIGHBOURS, -2, np.float32)
    state = 0
    for unit, count in enumerate(facts.counts):
        for position in range(count):
            tokens[state], units[state] = facts.states[state, TOKEN], unit
            run, most = 0, min(position, len(history), _ORDERS)
            while run < most and tokens[state - 1 - run] == history[len(history) - 1 - run]:
                run += 1
            if run == position == len(history):  # The start of both agrees, too.
                run = min(run + 1, _ORDERS)
            agreement[state] = run
            for order in range(run):
                contexts[order] += 1
            if similarity[state] > ranks[-1]:
                insert_ranked(nearest, ranks, state, similarity[state])
            state += 1
    weights = np.empty((2, size), np.float32)
    for i, sharpness in enumerate((np.float32(30), np.float32(10))):
        total = np.float32(0)
        for state in range(size):
            weights[i, state] = fast_exp((similarity[state] - ranks[0]) * sharpness)
            total += weights[i, state]
        for state in range(size):
            weights[i, state] /= total
    return _Scan(tokens, units, similarity, agreement, weights, contexts, nearest)


@kernel
def _recall_tokens(scan: _Scan, tokens: Ints, used: int) -> int:
    """Add the token that continues the longest agreement, then those of the nearest states."""
    follower, best = 0, -2.0
    for state in range(len(scan.tokens)):
        if scan.agreement[state] + scan.similarity[state] > best:
            follower, best = state, scan.agreement[state] + scan.similarity[state]
    for rank in range(-1, _NEIGHBOURS):
        token = scan.tokens[follower if rank < 0 else scan.nearest[rank]]
        if used < len(tokens) and not _count(tokens[:used], token):
            tokens[used] = token
            used += 1
    return used


@kernel
def _count(tokens: Array, token: int) -> int:
    count = 0
    for other in tokens:
        count += other == token
    return count


@kernel
def _model_features(line: Floats, score: float, ranking: Floats) -> None:
    line[0] = max(score, -20) / 5
    line[1] = np.exp(score)
    line[2] = score >= ranking[0] - 1e-4
    line[3] = np.exp(ranking[0])
    line[4] = np.exp(ranking[1])


@kernel
def _memory_features(line: Floats, token: int, facts: Facts, scan: _Scan) -> int:
    """Returns the unit that speaks for the token, or -1."""
    nearest, longest, last_unit, units = -1, 0, -1, 0
    for state in range(len(scan.tokens)):
        if scan.tokens[state] != token:
            continue
        unit, run = scan.units[state], scan.agreement[state]
        if nearest < 0 or scan.similarity[state] > scan.similarity[nearest]:
            nearest = state
        units += unit != last_unit
        last_unit, longest = unit, max(longest, run)
        line[0] += scan.weights[0, state]
        line[1] += scan.weights[1, state]
        line[2] = max(line[2], facts.scores[unit])
        line[3] = max(line[3], facts.scores[unit] * scan.similarity[state])
        line[4] = max(line[4], facts.scores[unit] * run / _ORDERS)
        line[5] += (scan.similarity[state] > _CLOSE) / 8
        for order in range(run):
            line[6 + order] += 1 / (scan.contexts[order] + 0.5)
    if nearest < 0:
        return -1
    unit = scan.units[nearest]
    line[11] = 1
    line[12] = scan.similarity[nearest]
    line[13] = 4 * (scan.similarity[nearest] - scan.similarity[scan.nearest[0]])
    line[14] = np.log(1.02 - min(scan.similarity[nearest], 1)) / 2
    line[15] = facts.scores[unit]
    line[16] = facts.scores[unit] >= facts.scores.max()
    line[17] = scan.agreement[nearest] / _ORDERS
    line[18] = longest / _ORDERS
    line[19] = np.log1p(units) / 2
    line[20] = units / len(facts.counts)
    line[21] = facts.states[nearest, COPIED]
    return int(unit) if scan.similarity[nearest] > _CLOSE else -1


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
    offered, used = _count(source, token), _count(history, token)
    line[0] = offered > 0
    line[1] = offered > used
    line[2] = _longest_run(source, history, token) / 4
    line[3] = _longest_run(history, history, token) / 4
    line[4] = min(used, 4) / 4
    for bit in range(6):
        line[5 + bit] = (kind >> bit) & 1
    line[11] = len(history) > 0 and _count(source, history[-1]) > 0
    line[12] = len(history) == 0


@kernel
def _row_features(line: Floats, facts: Facts, scan: _Scan, position: int) -> None:
    line[0] = scan.similarity[scan.nearest[0]]
    line[1] = facts.scores.max()
    line[2] = min(position / (len(facts.source) + 1), 3)
    line[3] = np.log1p(len(facts.source)) / 4
    line[4] = _count(scan.contexts > 0, True) / _ORDERS
