"""Comparing a row, as it stands, with every state of its units."""

from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, fast_exp, insert_ranked, kernel
from dejadit.methods.recall.evidence import Facts, count_of
from dejadit.methods.recall.states import HEADER_WORDS, MIDDLE, SCALE, TOKEN

ORDERS = 5  # The longest run of agreeing tokens that is told apart.
_NEIGHBOURS = 16


class Scan(NamedTuple):
    tokens: Ints
    units: Ints
    similarity: Floats
    agreement: Ints  # How many tokens before it are the row's last tokens.
    weights: Floats  # [sharp or soft, state], each summing to one
    contexts: Floats  # [n]: states with an agreement above n
    nearest: Ints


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
def scan_states(facts: Facts, key: Floats, history: Ints) -> Scan:
    similarity = _similarities(facts.states, key)
    size = len(similarity)
    tokens, units = np.empty(size, np.int64), np.empty(size, np.int64)
    agreement, contexts = np.zeros(size, np.int64), np.zeros(ORDERS, np.float32)
    nearest, ranks = np.zeros(_NEIGHBOURS, np.int64), np.full(_NEIGHBOURS, -2, np.float32)
    state = 0
    for unit, count in enumerate(facts.counts):
        for position in range(count):
            tokens[state], units[state] = facts.states[state, TOKEN], unit
            run, most = 0, min(position, len(history), ORDERS)
            while run < most and tokens[state - 1 - run] == history[len(history) - 1 - run]:
                run += 1
            if run == position == len(history):  # The start of both agrees, too.
                run = min(run + 1, ORDERS)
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
    return Scan(tokens, units, similarity, agreement, weights, contexts, nearest)


@kernel
def recall_tokens(scan: Scan, tokens: Ints, used: int) -> int:
    """Add the token that continues the longest agreement, then those of the nearest states."""
    follower, best = 0, -2.0
    for state in range(len(scan.tokens)):
        if scan.agreement[state] + scan.similarity[state] > best:
            follower, best = state, scan.agreement[state] + scan.similarity[state]
    for rank in range(-1, _NEIGHBOURS):
        token = scan.tokens[follower if rank < 0 else scan.nearest[rank]]
        if used < len(tokens) and not count_of(tokens[:used], token):
            tokens[used] = token
            used += 1
    return used
