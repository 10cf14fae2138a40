"""The edit count of TER (Snover et al., 2006), compiled.

sacreBLEU's own takes minutes on 10,000 lines. This keeps to the same limits and tie-breaks, which
are Tercom's, and a test holds the two equal.
"""

import numpy as np

from dejadit.arrays import Array, Ints, kernel, part

_LONGEST_SHIFT, _FARTHEST_SHIFT, _BAND, _MOST_TRIALS = 10, 50, 25, 1000
_OUTSIDE = 1 << 20


@kernel
def count_edits(output: Ints, reference: Ints) -> int:
    """Take the best shift of a phrase for as long as one lowers the edit distance."""
    if not len(output) or not len(reference):
        return max(len(output), len(reference))
    costs = np.full((len(output) + 1, len(reference) + 1), _OUTSIDE, np.int32)
    shifts = trials = 0
    while True:
        distance = _fill(output, reference, costs)
        best = (0, 0, 0, 0)
        for start, length, place in _shifts_to_try(output, reference, costs, _MOST_TRIALS - trials):
            gain = distance - _fill(_shifted(output, start, length, place), reference, costs)
            trials += 1
            if (gain, length, -start, -place) > best:
                best = (gain, length, -start, -place)
        if best[0] <= 0 or trials >= _MOST_TRIALS:
            return shifts + distance
        output, shifts = _shifted(output, -best[2], best[1], -best[3]), shifts + 1


@part
def _fill(output: Ints, reference: Ints, costs: Array) -> int:
    """The edit distance, within a band around the diagonal."""
    slope = len(reference) / len(output)
    band = int(np.ceil(slope / 2 + _BAND)) if slope / 2 > _BAND else _BAND
    for j in range(len(reference) + 1):
        costs[0, j] = j
    for i in range(1, len(output) + 1):
        centre = int(i * slope)
        end = len(reference) + 1 if i == len(output) else min(centre + band, len(reference) + 1)
        for j in range(max(centre - band, 0), end):
            cost = costs[i - 1, j] + 1
            if j:
                swap = costs[i - 1, j - 1] + (output[i - 1] != reference[j - 1])
                cost = min(cost, swap, costs[i, j - 1] + 1)
            costs[i, j] = cost
    return int(costs[-1, -1])


@part
def _trace(output: Ints, reference: Ints, costs: Array) -> tuple[Ints, Array, Array]:
    """The output place after each reference word (from -1 on), and which words are wrong."""
    after = np.zeros(len(reference) + 1, np.int64)
    wrong, missed = np.ones(len(output), np.bool_), np.ones(len(reference), np.bool_)
    i, j = len(output), len(reference)
    while j:
        if i and costs[i, j] == costs[i - 1, j - 1] + (output[i - 1] != reference[j - 1]):
            wrong[i - 1] = missed[j - 1] = output[i - 1] != reference[j - 1]
            after[j], i, j = i, i - 1, j - 1
        elif i and costs[i, j] == costs[i - 1, j] + 1:
            i -= 1
        else:
            after[j], j = i, j - 1
    return after, wrong, missed


@part
def _shifts_to_try(
    output: Ints, reference: Ints, costs: Array, most: int
) -> list[tuple[int, int, int]]:
    """A phrase with a wrong word may move to where the reference has it and has a missed word."""
    after, wrong, missed = _trace(output, reference, costs)
    found = [(0, 0, 0)][:0]
    for i in range(len(output)):
        for j in range(max(i - _FARTHEST_SHIFT, 0), min(i + _FARTHEST_SHIFT + 1, len(reference))):
            is_wrong = is_missed = False
            for last in range(min(_LONGEST_SHIFT, len(output) - i, len(reference) - j)):
                if output[i + last] != reference[j + last] or len(found) >= most:
                    break
                is_wrong, is_missed = is_wrong | wrong[i + last], is_missed | missed[j + last]
                if is_wrong and is_missed and not i < after[j + 1] <= i + last + 1:
                    for k in range(j, j + last + 2):
                        if k == j or after[k] != after[k - 1]:
                            found.append((i, last + 1, after[k]))
    return found


@part
def _shifted(words: Ints, start: int, length: int, place: int) -> Ints:
    rest = np.concatenate((words[:start], words[start + length :]))
    place -= length if place > start + length else 0
    return np.concatenate((rest[:place], words[start : start + length], rest[place:]))
