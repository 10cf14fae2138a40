"""The time that is not the model's: the host's part of a run, and a first run's preparing."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from measuring import sources, table, timed
from suite import Dataset

from dejadit import Translator
from dejadit.models.runtime.cpu import Cpu

DEVICE_WORK = ("encode", "decode", "finish", "shortlist")
EXAMPLE = Path(__file__).parent.parent / "examples" / "memory.tsv"


def host_seconds(translator, lines):
    """On one worker: the whole time, less that of the calls which a GPU would take over."""
    on_device = []

    def clocked(work):
        def run(*arguments):
            seconds, result = timed(work, *arguments)
            on_device.append(seconds)
            return result

        return run

    translator.translate_batch(lines)
    with ExitStack() as patches:
        patches.enter_context(mock.patch.dict(os.environ, DEJADIT_THREADS="1"))
        for name in DEVICE_WORK:
            patches.enter_context(mock.patch.object(Cpu, name, clocked(getattr(Cpu, name))))
        return timed(translator.translate_batch, lines)[0] - sum(on_device)


def host(arguments):
    dataset = Dataset.find(arguments.data, "postgres")
    lines = sources(dataset, arguments.split)
    count = sum(len(line.split()) for line in lines)
    translators = (
        Translator(*dataset.languages, memory=memory, model=arguments.model)
        for memory in (None, dataset.memory())
    )
    row = [f"{count / host_seconds(translator, lines):,.0f}" for translator in translators]
    table("The host's part alone, words a second", ["No memory", "Warm memory"], [row])


def first_run(arguments):
    def seconds(*options):
        command = [sys.executable, "-m", "dejadit", "translate", "--from", "en", "--to", "de"]
        with tempfile.TemporaryDirectory() as folder:
            fresh = os.environ | {"DEJADIT_HOME": folder, "NUMBA_CACHE_DIR": folder}
            return timed(
                lambda: subprocess.run(
                    [*command, "--model", arguments.model, *options],
                    input=b"Clean the filter every 90 days.",
                    env=fresh,
                    capture_output=True,
                    check=True,
                )
            )[0]

    row = [seconds(), seconds("--memory", EXAMPLE)]
    table("The first translation, with the model downloaded, s", ["No memory", "With one"], [row])
