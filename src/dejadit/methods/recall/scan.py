"""Comparing a row, as it stands, with every state of its units."""

from typing import NamedTuple

import numpy as np

from dejadit.arrays import (
    Array,
    Floats,
    Ints,
    count_of,
    fast_exp,
    inlined,
    insert_ranked,
    part,
    prefetch,
)
from dejadit.methods.recall.evidence import Facts
from dejadit.methods.recall.features import ORDERS
from dejadit.methods.recall.states import MIDDLE

_NEIGHBOURS, _AHEAD, _SIEVE = 16, 16, 1024
_FARTHEST = 0.2  # Behind the nearest state. A farther one's token is hardly ever chosen.


class Scan(NamedTuple):
    tokens: Ints
    units: Ints
    similarity: Floats
    agreement: Ints  # How many tokens before it are the row's last tokens.
    weights: Floats  # [sharp or soft, state], each summing to one
    contexts: Floats  # [n]: states with an agreement above n
    nearest: Ints
    follower: int  # The state that best continues the longest agreement.


@part
def _similarities(states: Array, keys: Array, key: Floats) -> Floats:
    """Cosines, in integer arithmetic."""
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
    result, norm = np.empty(len(states), np.float32), np.float32(np.sqrt(squares + 1e-9))
    for state in range(len(states)):
        prefetch(keys, min(state + _AHEAD, len(states) - 1))
        dot = np.int32(0)
        for i in range(half):
            packed = keys[state, np.uint64(i)]
            pair = np.int16(packed & 15) * low[i] + np.int16(packed >> 4) * high[i]
            dot = np.int32(dot + np.int16(pair))
        result[state] = (dot - MIDDLE * total) * states[state].scale / norm
    return result


@part
def scan_states(facts: Facts, key: Floats, history: Ints) -> Scan:
    similarity = _similarities(facts.states, facts.keys, key)
    size = len(similarity)
    tokens, units = np.empty(size, np.int64), np.empty(size, np.int64)
    agreement, contexts = np.zeros(size, np.int64), np.zeros(ORDERS, np.float32)
    nearest, ranks = np.zeros(_NEIGHBOURS, np.int64), np.full(_NEIGHBOURS, -2, np.float32)
    last = history[-1] if len(history) else -1
    start, follower, best = 0, 0, np.float32(-2)
    for unit in range(len(facts.units)):
        before, count = -1, facts.units[unit].length
        for state in range(np.uint64(start), np.uint64(start + count)):
            token, run = facts.states[state].token, 0
            tokens[state], units[state] = token, unit
            if before == last:
                run = agreement[state] = _run(tokens[start:state], history)
                for order in range(run):
                    contexts[order] += 1
            if run + similarity[state] > best:
                follower, best = int(np.int64(state)), np.float32(run) + similarity[state]
            if similarity[state] > ranks[-1]:
                insert_ranked(nearest, ranks, int(np.int64(state)), similarity[state])
            before = token
        start += count
    weights = np.empty((2, size), np.float32)
    sharp, soft, top = np.float32(0), np.float32(0), ranks[0]
    for state in range(size):
        weight = fast_exp((similarity[state] - top) * np.float32(10))
        weights[0, state], weights[1, state] = weight * weight * weight, weight
        sharp, soft = sharp + weight * weight * weight, soft + weight
    for state in range(size):
        weights[0, state], weights[1, state] = weights[0, state] / sharp, weights[1, state] / soft
    return Scan(tokens, units, similarity, agreement, weights, contexts, nearest, follower)


@inlined
def _run(unit: Ints, history: Ints) -> int:
    """How many last tokens agree. The start of both counts as one more."""
    run, most = 0, min(len(unit), len(history), ORDERS)
    while run < most and unit[-1 - run] == history[-1 - run]:
        run += 1
    return min(run + (run == len(unit) == len(history)), ORDERS)


@part
def recall_tokens(scan: Scan, tokens: Ints, used: int) -> int:
    """Add the token that continues the longest agreement, then those of the nearest states."""
    floor = scan.similarity[scan.nearest[0]] - _FARTHEST
    for rank in range(-1, _NEIGHBOURS):
        state = scan.follower if rank < 0 else scan.nearest[rank]
        if used == len(tokens) or (rank >= 0 and scan.similarity[state] < floor):
            break
        token = scan.tokens[state]
        if not count_of(tokens[:used], token):
            tokens[used] = token
            used += 1
    return used


@part
def states_with(scan: Scan, tokens: Ints) -> Ints:
    """The states that have one of the tokens, and a few others."""
    sieve, found, count = np.zeros(_SIEVE, np.uint8), np.empty(len(scan.tokens), np.int64), 0
    for token in tokens:
        sieve[token & (_SIEVE - 1)] = 1
    for state in range(len(found)):
        found[np.uint64(count)] = state
        count += sieve[scan.tokens[state] & (_SIEVE - 1)]
    return found[:count]
