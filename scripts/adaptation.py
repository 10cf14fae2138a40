"""Quality when the memory starts empty and learns, and when a fifth of it is wrong."""

import random

import sacrebleu
from measuring import table
from suite import Dataset

from dejadit import Memory, Translator
from dejadit.formats.entry import Entry
from dejadit.text.languages import Languages

MISALIGNED = 0.2


def bleu(outputs, pairs):
    return sacrebleu.corpus_bleu(outputs, [[target for _, target in pairs]]).score


def learning(arguments):
    """Each document starts with an empty memory. Its reference stands in for the translator."""

    def outputs(pairs):
        memory = Memory.from_entries("document", Languages("en", "de"), [])
        translator = Translator("en", "de", memory=memory, model=arguments.model)
        plain = Translator("en", "de", model=arguments.model).translate_batch([s for s, _ in pairs])
        for (source, target), alone in zip(pairs, plain, strict=True):
            result = translator.translate(source)
            yield (
                alone.target,
                (result if result.origin == "exact" else alone).target,
                result.target,
            )
            memory.add(source, target)
        memory.states.clear()

    rows, everything, all_pairs = [], [], []
    for path in sorted((arguments.data / "emea-documents.en-de").glob("*.tsv")):
        pairs = Dataset(path.parent).pairs(path.stem)
        everything += (found := list(outputs(pairs)))
        all_pairs += pairs
        rows.append([path.stem, len(pairs), *(bleu(o, pairs) for o in zip(*found, strict=True))])
    rows.append(
        ["all", len(all_pairs), *(bleu(o, all_pairs) for o in zip(*everything, strict=True))]
    )
    table(
        "Learning while translating",
        ["Document", "Lines", "No memory", "Exact matches alone", "Recall"],
        rows,
    )


def noise(arguments):
    def row(dataset):
        memory, pairs, chance = dataset.memory(), dataset.pairs(arguments.split), random.Random(0)
        units = list(memory)
        wrong = chance.sample(range(len(units)), int(MISALIGNED * len(units)))
        swapped = dict(zip(wrong, wrong[1:] + wrong[:1], strict=True))
        entries = (
            Entry(u.source, units[swapped.get(n, n)].target, u.context, u.changed)
            for n, u in enumerate(units)
        )
        noisy = Memory.from_entries("noisy", memory.store.languages, entries, memory.states.scope)
        kept = memory.without({units[n].id for n in wrong})
        scores = []
        for each in (memory, noisy, kept):
            results = Translator(
                *dataset.languages, memory=each, model=arguments.model
            ).translate_batch([s for s, _ in pairs])
            scores.append(bleu([result.target for result in results], pairs))
        return [dataset.name, *scores]

    names = arguments.sets or ["postgres", "libreoffice", "chat", "emea", "jrc"]
    columns = ["Set", "Clean", "A fifth misaligned", "That fifth removed"]
    table(
        "BLEU with misaligned units", columns, (row(Dataset.find(arguments.data, n)) for n in names)
    )
