"""Candidates and features from whole words: how the units translate the word that is due next.

They need no likeness between the sentences, which is what lets one unit carry a term.
"""

from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, Record, count_of, largest, part
from dejadit.methods.recall.evidence import Facts
from dejadit.methods.recall.features import ORDERS
from dejadit.methods.recall.scan import Scan
from dejadit.methods.recall.senses import SENSE_COUNT
from dejadit.methods.recall.state_features import set_size

_OPEN_WEIGHT, _WORTH_A_LOOK = 0.3, 0.12


class Terms(NamedTuple):
    """For each state. All are zero where the output's last tokens are not its word's first."""

    pull: Floats  # The attention that is now on its word's senses.
    open: Floats  # The share of those that are the input's content words, and still untranslated.
    claim: Floats  # Its strongest claim to one of those.
    total_pull: float
    continuations: int  # States whose word the output has begun.


@part
def _fits(state: Record, agreement: int) -> bool:
    return bool(agreement >= min(state.offset, ORDERS))


@part
def survey(line: Record, facts: Facts, scan: Scan, attention: Floats, alignment: Ints) -> Terms:
    focus, done = np.zeros(len(facts.words), np.float32), np.zeros(len(facts.words), np.bool_)
    for place in alignment:
        done[facts.words[place].stem_place] = True
    for place, word in enumerate(facts.words):
        if word.id:
            focus[word.stem_place] += attention[place]
            line.attention_on_held += attention[place] * (word.stem_holders != 0)
            line.attention_on_done += attention[place] * done[word.stem_place]
    pull, is_open = np.zeros(len(scan.tokens), np.float32), np.zeros(len(scan.tokens), np.float32)
    claim, continuations, total = np.zeros(len(pull), np.float32), 0, 0.0
    for number, state in enumerate(facts.states):
        if _fits(state, scan.agreement[number]):
            continuations += state.offset > 0
            for i in range(SENSE_COUNT):
                place, share = state.sense_place[i], state.sense_share[i] / 256
                if place >= 0:
                    pull[number] += share * focus[place]
                    total += share * focus[place]
                    is_due = (state.offset > 0 or not done[place]) and facts.words[place].is_content
                    is_open[number] += share * is_due
                    claim[number] = max(claim[number], is_due * state.sense_claim[i] / 256)
    line.best_pull, line.best_open_sense = largest(pull), largest(is_open)
    line.best_claimed_open = largest(claim)
    line.continuations = np.log1p(continuations) / 2
    return Terms(pull, is_open, claim, total, continuations)


@part
def _urgency(terms: Terms, scan: Scan, state: int) -> float:
    return float(terms.pull[state] + _OPEN_WEIGHT * terms.claim[state] * scan.similarity[state])


@part
def add_candidates(terms: Terms, scan: Scan, tokens: Ints, used: int) -> int:
    """Fill the tokens with the most urgent ones."""
    while used < len(tokens):
        best, urgency = -1, _WORTH_A_LOOK
        for state, token in enumerate(scan.tokens):
            if _urgency(terms, scan, state) > urgency and not count_of(tokens[:used], token):
                best, urgency = token, _urgency(terms, scan, state)
        if best < 0:
            break
        tokens[used], used = best, used + 1
    return used


@part
def describe(line: Record, token: int, states: Ints, facts: Facts, scan: Scan, terms: Terms) -> int:
    """Returns the most urgent state that has the token, or -1."""
    best = -1
    for state in states:
        if scan.tokens[state] == token and _fits(facts.states[state], scan.agreement[state]):
            if best < 0 or _urgency(terms, scan, state) > _urgency(terms, scan, best):
                best = state
            line.pull_votes += terms.pull[state] / (terms.total_pull + 0.1)
            line.continuation_votes += (facts.states[state].offset > 0) / (
                terms.continuations + 0.1
            )
    if best < 0:
        return best
    own, place = facts.states[best], facts.states[best].sense_place[0]
    line.pull, line.open_sense = terms.pull[best], terms.open[best]
    line.pull_gap, line.absent_sense = line.pull - line.best_pull, absent_share(own)
    line.claimed_open, line.claimed_absent = terms.claim[best], absent_claim(own)
    line.sense_certainty = own.sense_share[0] / 256
    line.continues, line.word_so_far = own.offset > 0, min(own.offset, 4) / 4
    line.sense_similarity = scan.similarity[best]
    if place >= 0:
        word, agreeing = facts.words[place], _agreeing(best, states, facts.states, scan)
        line.sense_units = np.log1p(agreeing) / 2
        line.sense_consistency = agreeing / max(set_size(word.stem_holders), 1)
        line.sense_is_minor, line.sense_is_new = not word.is_content, not word.stem_holders & 1
    return best


@part
def _agreeing(best: int, numbers: Ints, states: Array, scan: Scan) -> int:
    """How many units have the state's token for the same source word."""
    units = 0
    for n in numbers:
        same_sense = count_of(states[n].sense_place, states[best].sense_place[0]) > 0
        units |= (scan.tokens[n] == scan.tokens[best] and same_sense) << scan.units[n]
    return set_size(units)


@part
def absent_share(state: Record) -> float:
    """How much of what its word translates is missing from the input."""
    total = 0
    for i in range(SENSE_COUNT):
        total += state.sense_share[i] * (state.sense_place[i] < 0)
    return total / 256


@part
def absent_claim(state: Record) -> float:
    claim = 0
    for i in range(SENSE_COUNT):
        claim = max(claim, state.sense_claim[i] * (state.sense_place[i] < 0))
    return claim / 256
