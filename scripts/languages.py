"""Other scripts and a pivot, with tiny Marians that are trained on each set's own memory."""

from pathlib import Path

from measuring import table
from suite import Dataset

from dejadit import TrainingOptions, Translator, paths, train
from dejadit.evaluation.metrics import Scorer
from dejadit.text import placeholders

SCRIPTS, PIVOTED, INTO_ENGLISH = ["office-ja", "office-ru", "office-ar"], "office-fr", "libreoffice"
RECIPE = TrainingOptions(size="tiny", epochs=10)


def tiny_model(memory) -> Path:
    folder = paths.home() / "trained" / f"{memory.source}-{memory.target}"
    if not (folder / "training.json").exists():
        folder.parent.mkdir(exist_ok=True)
        train([memory], folder, memory.source, memory.target, RECIPE)
    return folder


def is_intact(result):
    ours, theirs = (
        sorted(map(placeholders.unnumbered, placeholders.find(text)))
        for text in (result.source, result.target)
    )
    return ours == theirs


def row(arguments, dataset, models):
    lines, references = zip(*dataset.pairs(arguments.split), strict=True)
    scorer = Scorer(references, dataset.languages[1])
    runs = [
        Translator(*dataset.languages, memory=memory, model=models).translate_batch(lines)
        for memory in (None, dataset.memory())
    ]
    alone, recalled = (scorer.bleu([result.target for result in run]) for run in runs)
    coded = [result for run in runs for result in run if placeholders.find(result.source)]
    intact = f"{sum(map(is_intact, coded))} of {len(coded)}"
    return [dataset.folder.name, alone, recalled, f"{recalled - alone:+.1f}", intact]


def measure(arguments):
    def rows():
        for dataset in (Dataset.find(arguments.data, name) for name in SCRIPTS):
            yield row(arguments, dataset, [tiny_model(dataset.memory())])
        backwards = Dataset.find(arguments.data, INTO_ENGLISH).memory().facing("de", "en")
        models = [tiny_model(backwards), arguments.model]
        yield row(arguments, Dataset.find(arguments.data, PIVOTED), models)

    columns = ["Set", "BLEU, no memory", "With the memory", "Gain", "Placeholders intact"]
    table("Other languages", columns, rows())
