"""The features that come from the states that have a token, and most from the nearest of them."""

import numpy as np

from dejadit.arrays import Array, Floats, Ints, Record, count_of, part
from dejadit.methods.recall.evidence import Facts
from dejadit.methods.recall.features import ORDERS
from dejadit.methods.recall.row_features import longest_run
from dejadit.methods.recall.scan import Scan
from dejadit.methods.recall.states import LINK_COUNT

CLOSE = 0.55  # From this similarity on, a unit counts as speaking for a token.


@part
def votes(line: Record, token: int, states: Ints, facts: Facts, scan: Scan) -> tuple[int, int]:
    """Returns the nearest state that has the token, or -1, and the set of units that have it."""
    nearest, longest, holders = -1, 0, 0
    for state in states:
        if scan.tokens[state] != token:
            continue
        unit, run, similarity = scan.units[state], scan.agreement[state], scan.similarity[state]
        if nearest < 0 or similarity > scan.similarity[nearest]:
            nearest = state
        holders, longest, score = holders | 1 << unit, max(longest, run), facts.units[unit].score
        line.sharp_votes += scan.weights[0, state]
        line.soft_votes += scan.weights[1, state]
        line.best_unit_score = max(line.best_unit_score, score)
        line.score_by_similarity = max(line.score_by_similarity, score * similarity)
        line.score_by_agreement = max(line.score_by_agreement, score * run / ORDERS)
        line.close_states += (similarity > CLOSE) / 8
        for order in range(run):
            line.order_votes[order] += 1 / (scan.contexts[order] + 0.5)
    if nearest < 0:
        return -1, 0
    line.is_recalled, line.similarity = 1, scan.similarity[nearest]
    line.similarity_gap = 4 * (line.similarity - line.nearest_similarity)
    line.log_distance = np.log(1.02 - min(line.similarity, 1)) / 2
    line.unit_score = facts.units[scan.units[nearest]].score
    line.in_best_unit = line.unit_score >= line.best_score
    line.agreement, line.longest_agreement = scan.agreement[nearest] / ORDERS, longest / ORDERS
    line.log_units, line.unit_share = (
        np.log1p(set_size(holders)) / 2,
        set_size(holders) / len(facts.units),
    )
    line.copied_in_unit = facts.states[nearest].is_copy
    return nearest, holders


@part
def links(
    line: Record, state: int, facts: Facts, scan: Scan, attention: Floats, kinds: Array
) -> None:
    """A foreign word is one of the input's that the unit lacks; an absent one, the reverse."""
    unit, own = scan.units[state], facts.states[state]
    line.linked_present, line.linked_absent, line.linked_absent_minor = _link_shares(own)
    words = 0  # Look on to the end of this target word, and then of the next two.
    for ahead in range(state, min(state + 12, len(scan.units))):
        words += ahead > state and kinds[scan.tokens[ahead]].starts_word
        if words > 2 or scan.units[ahead] != unit:
            break
        present, absent, _ = _link_shares(facts.states[ahead])
        if words:
            line.next_present = max(line.next_present, present)
            line.next_absent = max(line.next_absent, absent)
        else:
            line.word_present = max(line.word_present, present)
            line.word_absent = max(line.word_absent, absent)
    for place, word in enumerate(facts.words):
        if not word.id:
            continue
        foreign = attention[place] * (not (word.holders >> unit) & 1)
        line.attention_on_foreign += foreign * word.is_content
        line.attention_on_foreign_minor += foreign * (not word.is_content)
        for i in range(LINK_COUNT):
            if own.link_word[i] == word.id:
                line.same_link += np.sqrt(attention[place] * own.link_share[i] / 256)
    line.absent_and_foreign = line.word_absent * line.attention_on_foreign


@part
def _link_shares(state: Record) -> tuple[float, float, float]:
    """A state's attention on present content words, on absent ones, and on other absent words."""
    present = absent = minor = 0.0
    for i in range(LINK_COUNT):
        share, is_content = state.link_share[i] / 256, state.link_is_content[i]
        present += share * (is_content and not state.link_is_absent[i])
        absent += share * (is_content and state.link_is_absent[i])
        minor += share * (not is_content and state.link_is_absent[i])
    return present, absent, minor


@part
def company(line: Record, holders: int, unit: int, facts: Facts) -> None:
    """Whether, among the units, the token goes with a word of the input or with one that it lacks.

    This still tells where attention does not, when the memory's word surprises the model.
    """
    for place, word in enumerate(facts.words):
        if word.is_content:
            line.company_present = max(line.company_present, _overlap(holders, word.holders))
            if not (word.holders >> unit) & 1:
                line.foreign_words += (facts.words[place + 1].id != word.id) / 6
    for others in facts.units[unit].extras:
        line.company_absent = max(line.company_absent, _overlap(holders, others))
        line.extra_words += (others != 0) / 6
    line.foreign_words = min(line.foreign_words, 1)
    line.company_gap = 2 * (line.company_absent - line.company_present)
    line.no_extra_words, line.units = line.extra_words == 0, len(facts.units) / 16


@part
def trust(line: Record, state: int, facts: Facts, scan: Scan, logit: float, total: float) -> None:
    """Whether the state's unit looks like a true translation, and the state like a sure choice."""
    unit, own = facts.units[scan.units[state]], facts.states[state].logit
    line.logit_change = _within((logit - own) / 4, 3)
    line.close_logit_change = line.logit_change * max(line.similarity - 0.5, 0) * 2
    line.fit_among_units = _within(unit.fit_among_units / 3, 3)
    line.fit_in_unit = _within((own - unit.fit) / 5, 3)
    line.fit_against_row = _within((own - total) / 5, 3)
    line.length_ratio = _within(np.log(unit.length / (len(facts.copy) + 1)), 2)
    line.copy_share, line.place_in_unit = unit.copy_share, (state - unit.first) / unit.length
    line.link_strength = 2 * unit.link_strength
    line.link_strength_among_units = min(unit.link_strength_among_units, 1.5)
    line.opening_fit = _within(unit.opening_fit / 5, 3)
    line.trusted_votes = min(line.link_strength_among_units, 1) * line.sharp_votes


@part
def surroundings(line: Record, state: int, facts: Facts, scan: Scan, history: Ints) -> None:
    """How much of the state's unit has been said, and whether what follows it is stale or said."""
    unit = facts.units[scan.units[state]]
    first, end = unit.first, unit.first + unit.length
    for earlier in range(first, state):
        line.unit_said += (count_of(history, scan.tokens[earlier]) > 0) / (state - first)
    for token in history:
        line.output_in_unit += (count_of(scan.tokens[first:end], token) > 0) / len(history)
    for ahead in range(state + 1, min(state + 4, end)):
        token = scan.tokens[ahead]
        line.stale_ahead += (facts.states[ahead].is_copy and not count_of(facts.copy, token)) / 2
        line.said_ahead += (longest_run(history, scan.tokens[first:ahead], token) > 1) / 2


@part
def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@part
def _overlap(first: int, second: int) -> float:
    """Dice's coefficient of two sets of units, damped where they are small."""
    return 2 * set_size(first & second) / (set_size(first) + set_size(second) + 0.5)


@part
def set_size(units: int) -> int:
    count = 0
    while units:
        units &= units - 1
        count += 1
    return count
