"""Train the systems of the RAT and Booking.com papers, and print a table for each paper.

Stop it at any time: the same command goes on where it was. Reports are written to FOLDER.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from suite import Dataset

from dejadit import Memory, Options, TrainingOptions, evaluate, train
from dejadit.evaluation.report import write_report
from dejadit.evaluation.results import Evaluation
from dejadit.evaluation.systems import System
from dejadit.formats.entry import Entry

BASE = "google-t5/t5-small"
POOL = ["libreoffice", "chat", "emea"]  # Postgres is left out, and is the test.
LONGEST = 25  # Words. Three matches of a long pair cost a CPU many times as much.
ZERO_SHOT = {
    "baseline": {},
    "rat-si": {"architecture": "rat-si"},
    "rat-cat": {"architecture": "rat-cat"},
    "rat-sep": {"architecture": "rat-sep"},
    "rat-si-4": {"architecture": "rat-si", "matches": 4},
    "rat-si-5": {"architecture": "rat-si", "matches": 5},
}
IN_DOMAIN = {
    "smt": TrainingOptions("smt"),
    "lstm": TrainingOptions("lstm"),
    "fine-tuned": TrainingOptions(base=BASE),
}


def train_one(name: str, given: argparse.Namespace) -> None:
    if name in IN_DOMAIN:
        memory, options = Dataset.find(given.data, "chat").memory(), IN_DOMAIN[name]
    else:
        memories = [Dataset.find(given.data, each).memory() for each in POOL]
        units = (u for each in memories for u in each if len(u.source.text.split()) <= LONGEST)
        # As a file's units, so that none counts as a correction of another.
        entries = (Entry(unit.source, unit.target) for unit in units)
        memory = Memory.from_entries("pool", memories[0].store.languages, entries)
        budget = {"steps": given.steps, "batch_tokens": given.batch_tokens}
        options = TrainingOptions(base=BASE, **budget, **ZERO_SHOT[name])
    if options.base:
        options = replace(options, base=given.base)
    train(memory, given.folder / name, options=options, resume=True)


def compare(given: argparse.Namespace, name: str, systems: list[System]) -> Evaluation:
    dataset = Dataset.find(given.data, name)
    found = evaluate(
        dataset.folder / f"{given.split}.tsv", memory=dataset.memory(), systems=systems
    )
    write_report(found, given.folder / f"{name}-{systems[0].label}.html")
    print(
        f"\n| {name} | BLEU | p against {systems[0].label} | chrF | p90, ms |",
        "|---" * 5 + "|",
        sep="\n",
    )
    for row in found.systems:
        bleu, chrf = row.scores["BLEU"], row.scores["chrF"]
        chance = "" if bleu.p_value is None else f"{bleu.p_value:.3f}"
        print(
            f"| {row.label} | {bleu.value:.1f} | {chance} | {chrf.value:.1f} | {row.p90_ms:.0f} |"
        )
    return found


def report(given: argparse.Namespace) -> None:
    def system(label: str, method: str, name: str | None = None) -> System:
        return System(label, Options(method=method), str(given.folder / (name or label)))

    general = System("general", Options(method="plain"), given.base)
    rats = [system(name, "rat") for name in ZERO_SHOT if name != "baseline"]
    recall = System("recall, untrained", Options(), given.base)
    compare(given, "postgres", [system("baseline", "plain"), *rats, recall])
    empty = replace(rats[0], label="rat-si, no memory", options=Options(method="plain"))
    compare(given, "postgres", [*rats, empty])
    trained = [system(name, "plain") for name in IN_DOMAIN if (given.folder / name).exists()]
    both = system("fine-tuned, with recall", "recall", "fine-tuned")
    found = compare(given, "chat", [general, *trained, both])
    for length in found.lengths:
        scores = (f"{length.scores[row.label]['BLEU']:.1f}" for row in found.systems)
        print(f"| {length.label} | {' | '.join(scores)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the benchmark's sets")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=400, help="for each zero-shot system")
    parser.add_argument("--batch-tokens", type=int, default=300)
    parser.add_argument("--base", default=BASE)
    parser.add_argument("--split", default="test")
    stages = [*ZERO_SHOT, *IN_DOMAIN, "report"]
    parser.add_argument("--only", nargs="+", choices=stages, default=stages)
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("dejadit").setLevel(logging.INFO)
    for stage in given.only:
        logging.getLogger("dejadit").info("Stage: %s", stage)
        report(given) if stage == "report" else train_one(stage, given)


if __name__ == "__main__":
    main()
