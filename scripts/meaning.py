"""Whether the output uses the memory's terms, and says what the input says.

It finds and counts terms with code of its own, so that the product does not mark its own work.
"""

import random
import re
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from adaptation import bleu
from measuring import table
from suite import Dataset

from dejadit import Memory, Translator
from dejadit.decoding.workers import core_count
from dejadit.formats.entry import Entry
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment

WORD = re.compile(r"(?<![\w%-])[^\W\d_]{4,}(?![\w-])")
SETS, OTHERS, SWAPS = ["postgres", "libreoffice"], 200, 150
INFORMAL = re.compile(r"(?i)\b(du|dich|dir|dein\w*|euch|eue?re?\w?)\b")
FORMAL = re.compile(r"(?<=[\w,] )(Sie|Ihnen|Ihre?\w?)\b")


def words(text):
    return set(WORD.findall(text.lower()))


def has(text, term):
    return (term[:-2] if len(term) > 5 else term) in text.lower()


def find_terms(pairs):
    """For each source word that has a term: the target word, and the pairs that show it."""
    sides = [(words(source), words(target)) for source, target in pairs]
    holders, totals, found = defaultdict(list), Counter(w for _, t in sides for w in t), {}
    for number, (source, _) in enumerate(sides):
        for word in source:
            holders[word].append(number)
    for word, numbers in sorted(holders.items()):
        counts = Counter(t for n in numbers for t in sides[n][1]) if len(numbers) >= 3 else {}
        good = [t for t, n in counts.items() if n >= 0.75 * len(numbers) and 2 * n >= totals[t]]
        if good:
            target = max(good, key=lambda t: (counts[t] / (totals[t] + len(numbers)), t))
            found[word] = target, [pairs[n] for n in numbers if target in sides[n][1]]
    return found


def texts(memory):
    return [(unit.source.text, unit.target.text) for unit in memory]


def translate(arguments, languages, memory, lines):
    return Translator(*languages, memory=memory, model=arguments.model).translate_batch(lines)


def each_with_its_own(arguments, languages, cases):
    """Each case is a line, and the pairs that are its whole memory."""

    def one(line, pairs):
        entries = [Entry(Segment(source), Segment(target)) for source, target in pairs]
        memory = Memory.from_entries("small", Languages(*languages), entries, "small")
        return translate(arguments, languages, memory, [line])[0]

    with ThreadPoolExecutor(4 * core_count()) as pool:
        return list(pool.map(lambda case: one(*case), cases))


def share(hits):
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / max(len(hits), 1):.1%})"


def due_terms(arguments, dataset, memory):
    """Each term once, with a line whose reference has it and whose plain translation does not."""
    known, pairs, due = find_terms(texts(memory)), dataset.pairs(arguments.split), {}
    plain = translate(arguments, dataset.languages, None, [source for source, _ in pairs])
    for (line, reference), alone in zip(pairs, plain, strict=True):
        for word in sorted(words(line) & known.keys()):
            if has(reference, known[word][0]) and not has(alone.target, known[word][0]):
                due.setdefault(word, (line, *known[word]))
    return due


def term_runs(arguments, dataset):
    """For each size of memory, each due term with its result."""
    memory, chance = dataset.memory(), random.Random(0)
    due, pairs, one, among = due_terms(arguments, dataset, memory), texts(memory), [], []
    for word, (line, _, showing) in due.items():
        others = [p for p in chance.sample(pairs, 2 * OTHERS) if word not in words(p[0])]
        one.append((line, [chance.choice(showing)]))
        among.append((line, one[-1][1] + others[:OTHERS]))
    runs = [each_with_its_own(arguments, dataset.languages, cases) for cases in (one, among)]
    runs.append(translate(arguments, dataset.languages, memory, [line for line, _ in one]))
    return [[(t, r) for (_, t, _), r in zip(due.values(), run, strict=True)] for run in runs]


def terms(arguments):
    runs = [term_runs(arguments, Dataset.find(arguments.data, n)) for n in arguments.sets or SETS]
    row = [share([has(r.target, t) for run in runs for t, r in run[size]]) for size in range(3)]
    table("Due terms used", ["One unit", f"Among {OTHERS}", "The whole memory"], [row])


def swap_runs(arguments, dataset):
    """A unit's own source with another term in it. For one unit and for all: old term, result."""
    memory, chance, cases = dataset.memory(), random.Random(arguments.split), []
    known = {word: t for word, t in find_terms(texts(memory)).items() if not has(word, t[0])}
    for word in chance.sample(sorted(known), len(known)):
        (old, showing), other = known[word], chance.choice(sorted(known))
        source, target = chance.choice(showing)
        line, count = re.subn(rf"\b{word}\b", other, source)
        # The old term may rightly stay if it also translates another of the line's words.
        rightly = " ".join([line, *(known[w][0] for w in words(line) & known.keys())])
        if count == 1 and len(line.split()) > 2 and not has(rightly, old):
            cases.append((line, [(source, target)], old))
    plain = translate(arguments, dataset.languages, None, [case[0] for case in cases[: 2 * SWAPS]])
    cases = [c for c, alone in zip(cases, plain, strict=False) if not has(alone.target, c[2])]
    cases = cases[:SWAPS]
    alone = each_with_its_own(arguments, dataset.languages, [case[:2] for case in cases])
    whole = translate(arguments, dataset.languages, memory, [case[0] for case in cases])
    return [[(c[2], r) for c, r in zip(cases, run, strict=True)] for run in (alone, whole)]


def swaps(arguments):
    runs = [swap_runs(arguments, Dataset.find(arguments.data, n)) for n in arguments.sets or SETS]
    row = [share([has(r.target, t) for run in runs for t, r in run[size]]) for size in range(2)]
    table("Swaps where the old term stays", ["One unit", "The whole memory"], [row])


def read_edits(column):
    """Each unit, with its edited sources and what their translations must and must not match."""
    units = []
    for line in Path(__file__).with_name("edits.txt").read_text(encoding="utf-8").splitlines():
        cells = line.strip().split(" | ")
        if line.startswith(" "):
            (old, new), (wanted, _, stale) = cells[0].split(" > "), cells[column].partition(" ! ")
            edited = re.sub(rf"\b{old}\b", new, units[-1][0][0], count=1)
            units[-1][1].append((edited, wanted, stale or "$^"))
        elif not line.startswith("#"):
            units.append(((cells[0], cells[column]), []))
    return units


def is_right(edit, result):
    wanted, stale = (re.search(f"(?i){pattern}", result.target) for pattern in edit[1:])
    return bool(wanted and not stale)


def edit_runs(arguments):
    """The edits that the model alone gets right. Every other unit is for tuning, as "dev"."""
    runs = {"Its unit alone": [], "All the units": []}
    for column, languages in enumerate([("en", "de"), ("en", "fr")], 1):
        units = read_edits(column)
        cases = [(e, unit) for unit, edits in units[arguments.split == "test" :: 2] for e in edits]
        plain = translate(arguments, languages, None, [edit[0] for edit, _ in cases])
        cases = [case for case, alone in zip(cases, plain, strict=True) if is_right(case[0], alone)]
        for run, others in zip(runs.values(), ([], [unit for unit, _ in units]), strict=True):
            given = [(edit[0], others or [unit]) for edit, unit in cases]
            results = each_with_its_own(arguments, languages, given)
            run += zip([edit for edit, _ in cases], results, strict=True)
    return runs


def edits(arguments):
    rows = [
        [
            name,
            share([is_right(*c) for c in run]),
            share([is_right(*c) or bool(c[1].warnings) for c in run]),
        ]
        for name, run in edit_runs(arguments).items()
    ]
    table("Edits that the model alone gets right", ["Memory", "Right", "Right or warned"], rows)


def address(arguments):
    def row(name, memory):
        results = translate(arguments, dataset.languages, memory, [source for source, _ in pairs])
        outputs = [result.target for result in results]
        addressed = [
            text
            for text in outputs
            if INFORMAL.search(text) or FORMAL.search(text) or text.startswith("Sie ")
        ]
        informal = [bool(INFORMAL.search(t)) and not FORMAL.search(t) for t in addressed]
        return [name, share(informal), bleu(outputs, pairs)]

    dataset = Dataset.find(arguments.data, "informal")
    pairs = dataset.pairs(arguments.split)
    rows = [row("None", None), row("400 informal units", dataset.memory())]
    table("Form of address", ["Memory", "Informal, of those that address someone", "BLEU"], rows)
