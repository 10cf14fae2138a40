"""data → clean → hold out → vocabulary → train, and score each epoch → the best, in a folder."""

import dataclasses
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import filelock

from dejadit.errors import DejaditError, needs_extra
from dejadit.formats.sensitive import read_rules
from dejadit.memory.memory import Memory
from dejadit.models.hub import fetching
from dejadit.models.preparation import read_vocabulary
from dejadit.models.prepare.trained import Record
from dejadit.models.tokenizers.direction import instruction
from dejadit.models.tokenizers.word_level import tokenizer_for
from dejadit.paths import StrPath
from dejadit.text.languages import Languages
from dejadit.training.corpus import describe_dropped, gather
from dejadit.training.folder import Folder
from dejadit.training.history import History
from dejadit.training.options import TrainingOptions
from dejadit.training.recipes import recipe_for
from dejadit.training.session import Session

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class _Trainer:
    train: Callable[[Session], None]
    is_main: bool = True  # Under torchrun, only one process writes.
    wait_for_all: Callable[[], None] = lambda: None


def train(
    data: Memory | StrPath | Sequence[Memory | StrPath],
    output: StrPath,
    source: str | None = None,
    target: str | None = None,
    options: TrainingOptions | None = None,
    *,
    sensitive: StrPath | None = None,
    resume: bool = False,
) -> History:
    """Train a model on memories and files. The folder then works wherever a model is named."""
    options, folder = options or TrainingOptions(), Folder(Path(output))
    trainer = _trainer(options)
    folder.check_free(resume)
    rules, recipe = read_rules(Path(sensitive)) if sensitive else [], recipe_for(options)
    listed = [data] if isinstance(data, Memory | str | os.PathLike) else data
    corpus = gather(listed, source, target, recipe.longest, options.held_out)
    settings = dataclasses.asdict(recipe) | {"seed": options.seed, "held_out": options.held_out}
    record = Record(
        options.architecture,
        *corpus.languages,
        options.match_count,
        options.base,
        settings | {"data": corpus.digest},
    )
    folder.check_same(record)
    if (done := folder.history()) and done.finished:
        _log.info("The run in %s has already finished.", folder.path)
        folder.tidy()
        return done
    history = History(len(corpus.memory), len(corpus.held_out.sources), corpus.dropped, len(rules))
    _log.info(
        f"{history.pairs:,} pairs to train on, and {history.held_out:,} held out. "
        + describe_dropped(corpus.dropped)
    )
    base = _base(options.base, corpus.languages) if options.base else None
    session = Session(options, recipe, corpus, rules, folder, record, base, history)
    trainer.wait_for_all()
    if not trainer.is_main:
        trainer.wait_for_all()
        trainer.train(session)
        return session.history
    with _alone_in(folder):
        session.describe_model()
        trainer.wait_for_all()
        trainer.train(session)
        session.history.finished = True
        folder.publish_history(record, session.history)
    folder.tidy()
    return session.history


def _trainer(options: TrainingOptions) -> _Trainer:
    if options.architecture == "smt":
        with needs_extra("smt", "Training a phrase-based model"):
            from dejadit.training.smt import train_smt
        return _Trainer(train_smt)
    with needs_extra("train", "Training"):
        from dejadit.training.neural import accelerator_for, train_neural
    accelerator = accelerator_for(options.device)
    if not accelerator.is_main_process:
        logging.getLogger("dejadit").setLevel(logging.ERROR)
    run = partial(train_neural, accelerator=accelerator)
    return _Trainer(run, accelerator.is_main_process, accelerator.wait_for_everyone)


def _base(name: str, languages: Languages) -> Path:
    folder = fetching.locate(name).folder
    vocabulary = read_vocabulary(folder, name)
    if vocabulary.word_level:
        raise DejaditError(f"{name} cannot be a base. Use a Marian or T5 model.")
    instruction(tokenizer_for(vocabulary), languages, name, "--base")
    return folder


@contextmanager
def _alone_in(folder: Folder) -> Iterator[None]:
    folder.work.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder.work / "lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise DejaditError(f"Another run is training in {folder.path} right now.") from error
    with lock:
        yield
