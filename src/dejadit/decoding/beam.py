"""The searches of a batch's sentences, in one table. Greedy search is a beam of one."""

from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Ints, Record, kernel, part
from dejadit.decoding.candidates import IMPOSSIBLE, Candidates
from dejadit.decoding.constraints import SURPRISE
from dejadit.decoding.sentences import WIDEST
from dejadit.decoding.tree import Tree, claim, release

LONGEST_DRAFT = 7
_LOOP_TOKENS = 16
SEARCH = np.dtype(
    [
        *((name, "i8") for name in ("rows", "finished", "drafted")),  # How many of each it has.
        ("newest", "i8"),  # Of its nodes.
        ("root", "i8"),  # The model's state for its source.
        # For each row: its last token's node, the model's state before that token, and its score.
        ("node", "i8", WIDEST),
        ("state", "i8", WIDEST),
        ("total", "f8", WIDEST),
        ("ending", "i8", 2 * WIDEST),  # The last node of each finished output.
        ("draft", "i8", LONGEST_DRAFT),
    ]
)


class Lines(NamedTuple):
    """The places where a next token is chosen: each row's end, and each place in its draft."""

    nodes: Ints
    owners: Ints  # Each line's sentence.
    states: Ints  # For each row,
    starts: Ints  # which has these lines.


class Step(NamedTuple):
    """What the model made of each line."""

    candidates: Candidates
    states: Ints
    foci: Ints
    end: int


@kernel
def begin(searches: Array, tree: Tree, places: Ints, states: Ints, tokens: Ints) -> None:
    """A place's earlier search is cleared away only now, after its outputs have been read."""
    for n in range(len(places)):
        search = searches[places[n]]
        release(tree, search)
        search.rows, search.finished, search.drafted = 1, 0, 0
        search.node[0] = claim(tree, search, -1, tokens[n])
        search.state[0], search.total[0] = states[n], 0


@kernel
def lay_out(searches: Array, tree: Tree) -> Lines:
    rows = count = 0
    for search in searches:
        rows, count = rows + search.rows, count + search.rows + search.drafted
    nodes, owners = np.empty(count, np.int64), np.empty(count, np.int64)
    states, starts = np.empty(rows, np.int64), np.empty(rows + 1, np.int64)
    row = line = 0
    for place in range(len(searches)):
        search = searches[place]
        for own in range(search.rows):
            states[row], starts[row], row = search.state[own], line, row + 1
            node = search.node[own]
            for n in range(-1, search.drafted):
                node = claim(tree, search, node, search.draft[n]) if n >= 0 else node
                nodes[line], owners[line], line = node, place, line + 1
    starts[row] = line
    return Lines(nodes, owners, states, starts)


@kernel
def extend(searches: Array, sentences: Array, tree: Tree, step: Step) -> None:
    """Each search takes a token, and then its draft's for as long as it would choose them."""
    first, scratch = 0, np.empty(4 * WIDEST, np.int64)
    totals = np.empty(WIDEST, np.float64)
    for place in range(len(searches)):
        search = searches[place]
        count = search.rows + search.drafted
        for n in range(search.drafted + 1 if search.rows else 0):
            _choose(search, sentences[place], tree, step, first + n, scratch, totals)
            _settle(search, sentences[place], tree, scratch)
            is_drafted = n < search.drafted and tree.nodes[search.node[0]].token == search.draft[n]
            if search.rows != 1 or not is_drafted:
                break
        first, search.drafted = first + count, 0


@part
def _choose(
    search: Record,
    sentence: Record,
    tree: Tree,
    step: Step,
    first: int,
    scratch: Ints,
    totals: Array,
) -> None:
    """Replace the rows, whose lines start at `first`, with their best continuations."""
    (tokens, scores, own_scores, support, imposed), rows = step.candidates, search.rows
    before, taken = scratch[:WIDEST], scratch[WIDEST:]
    for row in range(rows):
        before[row], totals[row], taken[row] = search.node[row], search.total[row], 0
    search.rows, rank, floor = 0, 0, -np.inf
    while search.rows < sentence.width:
        row = _best_row(step, first, rows, min(sentence.width + 1, scores.shape[1]), taken, totals)
        if row < 0 or totals[row] + scores[first + row, taken[row]] < floor:
            break
        line, n = first + row, taken[row]
        token, total, taken[row] = tokens[line, n], totals[row] + scores[line, n], n + 1
        if token == step.end and tree.nodes[before[row]].length < sentence.min_length:
            continue
        floor, rank = total - sentence.margin if rank == 0 else floor, rank + 1
        if rank > sentence.width if token == step.end else _rejoins(search, sentence, tree, token):
            continue
        number = claim(tree, search, before[row], token)
        node = tree.nodes[number]
        node.score, node.own_score, node.focus = (
            scores[line, n],
            own_scores[line, n],
            step.foci[line],
        )
        node.support, node.imposed = support[line, n], imposed[line, n]
        if token == step.end:
            _finish(search, number)
        else:
            own, search.rows = search.rows, search.rows + 1
            search.node[own], search.state[own], search.total[own] = (
                number,
                step.states[line],
                total,
            )
    if not search.rows and not search.finished:  # Every token was barred, and the end as well.
        _finish(search, claim(tree, search, before[0], step.end))
        tree.nodes[search.newest].score = SURPRISE


@part
def _best_row(step: Step, first: int, rows: int, most: int, taken: Ints, totals: Array) -> int:
    """The one whose next candidate has the highest total, or -1."""
    best, highest = -1, IMPOSSIBLE / 2
    for row in range(rows):
        if taken[row] < most:
            total = totals[row] + step.candidates.scores[first + row, taken[row]]
            if total > highest:
                best, highest = row, total
    return best


@part
def _rejoins(search: Record, sentence: Record, tree: Tree, token: int) -> bool:
    """Rows that end alike go on alike, so a search with a margin keeps only the best."""
    found = False
    for row in range(search.rows if sentence.margin < np.inf else 0):
        found |= tree.nodes[search.node[row]].token == token
    return found


@part
def _finish(search: Record, node: int) -> None:
    search.ending[search.finished] = node
    search.finished += 1


@part
def _settle(search: Record, sentence: Record, tree: Tree, scratch: Ints) -> None:
    """End the search if enough outputs have ended, or its best row can go no further."""
    if search.finished >= sentence.width:
        search.rows = 0
    elif search.rows and _is_spent(search.node[0], sentence, tree, scratch):
        search.rows = 0
        if not search.finished:
            _finish(search, search.node[0])


@part
def _is_spent(node: int, sentence: Record, tree: Tree, recent: Ints) -> bool:
    """At its longest; or well past the source's length, and going round in a short loop."""
    length = tree.nodes[node].length
    if length >= sentence.max_length or length <= sentence.loops_after:
        return bool(length >= sentence.max_length)
    known = min(length, _LOOP_TOKENS + _LOOP_TOKENS // 2)
    for n in range(known):
        recent[n], node = tree.nodes[node].token, tree.nodes[node].parent
    for period in range(1, known - _LOOP_TOKENS + 1):
        same = 0
        for n in range(_LOOP_TOKENS):
            same += recent[n] == recent[n + period]
        if same == _LOOP_TOKENS:
            return True
    return False
