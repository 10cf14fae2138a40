"""The candidates for each row's next token, with their features."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, kernel, part
from dejadit.decoding.candidates import IMPOSSIBLE, possible
from dejadit.decoding.request import NextToken
from dejadit.methods.recall import row_features, state_features, term_features
from dejadit.methods.recall.evidence import unpack
from dejadit.methods.recall.features import FEATURE, FEATURES, TOKEN_KIND
from dejadit.methods.recall.scan import recall_tokens, scan_states, states_with
from dejadit.models.runtime.output_layer import Logits, logit
from dejadit.models.tokenizers.tokenizer import Tokenizer

_NEAREST, _TERMS = 6, 2  # Candidates from the memory, beside the model's own.
_PULLED = 0.2  # From here on, a unit counts as speaking for a token, however unlike it is.


class Described(NamedTuple):
    """[row, candidate]. Unused places have an IMPOSSIBLE score."""

    tokens: Ints
    scores: Floats  # The model's log-probabilities.
    support: Ints
    features: Floats  # [row, candidate, feature]


class _Rows(NamedTuple):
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


class Describer:
    def __init__(self, kinds: Array, standardise: Callable[[Floats], Floats]) -> None:
        self._kinds, self._standardise = kinds, standardise

    def __call__(self, step: NextToken) -> Described:
        rows = _Rows(
            step.sentences["evidence"][step.owners],
            step.history.values,
            step.alignment,
            step.history.starts,
            step.attention,
            self._standardise(step.keys),
            *(step.logits, step.totals, step.tokens, step.scores),
        )
        shape = (len(step.tokens), step.tokens.shape[1] + _NEAREST + _TERMS)
        found = Described(
            np.zeros(shape, np.int64),
            np.full(shape, IMPOSSIBLE, np.float32),
            np.full(shape, -1, np.int64),
            np.zeros((*shape, FEATURES), np.float32),
        )
        _describe(rows, self._kinds, *found[:3], found.features.view(FEATURE)[..., 0])
        return found


def token_kinds(tokenizer: Tokenizer) -> Array:
    first = np.array([piece.lstrip()[:1] for piece in tokenizer.pieces])
    kinds = np.zeros(len(first), TOKEN_KIND)
    kinds["is_digit"], kinds["is_letter"] = np.char.isdigit(first), np.char.isalpha(first)
    kinds["is_capital"] = np.char.isupper(first)
    kinds["starts_word"] = np.array(tokenizer.pieces, "U1") == " "
    kinds["is_end"][tokenizer.end] = kinds["is_unknown"][tokenizer.target.unknown] = True
    return kinds


@kernel
def _describe(
    rows: _Rows, kinds: Array, tokens: Ints, scores: Floats, support: Ints, features: Array
) -> None:
    for row, lines in enumerate(features):
        own = possible(rows.scores[row])
        for i in range(own):
            tokens[row, i], scores[row, i] = rows.tokens[row, i], rows.scores[row, i]
        if not rows.handles[row, 0]:
            continue
        facts = unpack(rows.handles[row])
        start, end = rows.history_starts[row], rows.history_starts[row + 1]
        history, attention = rows.history[start:end], rows.attention[row]
        scan = scan_states(facts, rows.keys[row], history)
        terms = term_features.survey(lines[0], facts, scan, attention, rows.alignment[start:end])
        used = recall_tokens(scan, tokens[row, : own + _NEAREST], own)
        used = term_features.add_candidates(terms, scan, tokens[row, : used + _TERMS], used)
        row_features.position(lines[0], facts, scan, len(history), rows.scores[row])
        row_features.coverage(lines[0], facts, attention, rows.alignment[start:end])
        for i in range(1, used):
            lines[i] = lines[0]
        holding = states_with(scan, tokens[row, :used])
        logits = _score(scores[row, :used], tokens[row], rows.logits, row, rows.totals[row])
        for i in range(used):
            token, line = tokens[row, i], lines[i]
            state, holders = state_features.votes(line, token, holding, facts, scan)
            row_features.chance(line, scores[row, i], rows.scores[row, 0])
            row_features.token(line, token, kinds[token], facts.copy, history)
            if state >= 0:
                state_features.links(line, state, facts, scan, attention, kinds)
                state_features.company(line, holders, scan.units[state], facts)
                state_features.trust(line, state, facts, scan, logits[i], rows.totals[row])
                state_features.surroundings(line, state, facts, scan, history)
                is_close = scan.similarity[state] > state_features.CLOSE
                support[row, i] = scan.units[state] if is_close else -1
                line.state_absent_sense = term_features.absent_share(facts.states[state])
                line.state_claimed_absent = term_features.absent_claim(facts.states[state])
                urgent = term_features.describe(line, token, holding, facts, scan, terms)
                if not is_close and line.pull > _PULLED:
                    support[row, i] = scan.units[urgent]
        row_features.rivals(lines[:used])


@part
def _score(scores: Floats, tokens: Ints, logits: Logits, row: int, total: float) -> Floats:
    """Fills in log-probabilities, and returns logits. `total` may lack a recalled token's."""
    values = np.empty(len(scores), np.float32)
    peak, mass = np.float32(IMPOSSIBLE), np.float32(0)
    for i in range(len(scores)):
        values[i] = logit(logits, row, tokens[i])
        peak = max(peak, values[i])
    for value in values:
        mass += np.exp(value - peak)
    total = max(total, peak + np.log(mass))
    for i in range(len(scores)):
        scores[i] = max(values[i] - total, -60)
    return values
