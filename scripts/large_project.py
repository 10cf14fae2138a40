"""`dejadit sync` on 10,000 strings in ten languages, which people have translated."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import table, timed

STRINGS, TARGETS = 10_000, ["de", "fr", "es", "it", "nl", "pl", "pt", "ro", "sv", "tr"]


def as_json(texts):
    return json.dumps({f"key{n}": text for n, text in enumerate(texts)}, indent=2)


def as_po(texts):
    return "\n".join(f'msgid "Text {n}"\nmsgstr "{t}"\n' for n, t in enumerate(texts))


def row(name, source, target, write):
    def sync(*options):
        command = [sys.executable, "-m", "dejadit", "sync", *options]
        # A data folder of its own, as on a fresh runner.
        with tempfile.TemporaryDirectory() as home:
            environment = os.environ | {"DEJADIT_HOME": home}
            return timed(
                lambda: subprocess.run(
                    command, cwd=folder, env=environment, check=True, capture_output=True
                )
            )[0]

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / source).write_text(
            write([f"Text {n}" * (write is as_json) for n in range(STRINGS)])
        )
        for tag in TARGETS:
            (folder / target.format(lang=tag)).write_text(
                write([f"{tag} {n}" for n in range(STRINGS)])
            )
        files = f'[[files]]\nsource = "{source}"\ntarget = "{target}"\n'
        (folder / "dejadit.toml").write_text(f'source = "en"\ntargets = {TARGETS}\n{files}')
        times = [f"{seconds:.1f}" for seconds in (sync(), sync(), sync("--check"))]
        return [name, *times, f"{(folder / 'dejadit.lock').stat().st_size / 1e6:.1f}"]


def measure(arguments):
    rows = [row("JSON", "en.json", "{lang}.json", as_json), row("PO", "a.pot", "{lang}.po", as_po)]
    table(
        "A large project",
        ["Format", "First run, s", "Nothing changed, s", "--check, s", "Lock, MB"],
        rows,
    )
