import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
import typer.main
from conftest import ROOT, T5

from dejadit.cli.main import app

EN_DE = ("--from", "en", "--to", "de")
SAMPLE = ROOT / "examples" / "memory.tsv"


def test_a_memory_from_import_to_deletion(cli, tmp_path):
    report = json.loads(cli("memory", "import", "acme", SAMPLE, *EN_DE, "--json").stdout)
    assert report == {"added": 9, "duplicates": 0, "skipped": []}
    number = int(cli("memory", "add", "acme", "Stop the pump.", "Pumpe anhalten.").stdout)
    assert cli("memory", "list").stdout.split()[4:] == ["acme", "en", "de", "10"]

    found = cli("memory", "search", "acme", "--limit", 1, "--json", stdin="Stop the fan.\nzzz\n")
    match = {"id": number, "source": "Stop the pump.", "target": "Pumpe anhalten.", "score": 0.75}
    assert list(map(json.loads, found.stdout.splitlines())) == [
        {"source": "Stop the fan.", "matches": [match]},
        {"source": "zzz", "matches": []},
    ]
    assert "10 units are warm" in cli("memory", "warm", "acme", "--model", T5).stdout

    cli("memory", "remove", "acme", number)
    cli("memory", "export", "acme", "-o", "out.tsv")
    assert (tmp_path / "out.tsv").read_text() == SAMPLE.read_text().partition("\n")[2]
    cli("memory", "delete", "acme")
    assert cli("memory", "list").stdout == ""


def test_a_memory_file_needs_no_import(cli):
    lines = "Shut the main valve.\n\nClean the filter every 90 days."
    done = cli("translate", *EN_DE, "--memory", SAMPLE, "--model", T5, "--json", stdin=lines)
    results = list(map(json.loads, done.stdout.splitlines()))
    assert [result["origin"] for result in results] == ["exact", "plain", "adapted"]
    assert list(results[2]) == ["source", "target", "origin", "confidence", "matches", "warnings"]
    assert (done.stderr, cli("memory", "list").stdout) == ("", "")


def test_a_pipe_is_answered_line_by_line(memory):
    memory.add("Size", "Größe\nund mehr")
    command = [sys.executable, "-m", "dejadit", "translate", "--memory", "test"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for _ in range(2):
            process.stdin.write(b"Size\n")
            process.stdin.flush()
            assert process.stdout.readline().decode() == "Größe und mehr\n"


def test_a_terminal_is_shown_progress(write):
    path = write("big.tsv", "".join(f"unit number {n}\tEinheit {n}\n" for n in range(120_000)))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "dejadit", "memory", "import", "big", path, *EN_DE]
    shown = b""
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    assert b"Importing big.tsv" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("translate", "missing.txt", *EN_DE, "-o", "out.txt"), "Cannot read missing.txt"),
        (("translate", "--memory", "missing.tmx", *EN_DE), "Cannot read missing.tmx"),
        (("translate", "--memory", "missing", *EN_DE), "no memory 'missing'"),
        (("translate",), "--from and --to"),
        (("translate", *EN_DE, "--beam", 0), "Choose one from 1"),
        (("translate", *EN_DE, "-o", "no/folder.txt"), "Cannot write no/folder.txt"),
        (("memory", "import", "new", SAMPLE), "Give --from and --to"),
        (("memory", "add", "new", "a", "", *EN_DE), "the target is empty"),
        (("memory", "delete", "missing"), "no memory 'missing'"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(cli, tmp_path, arguments, message):
    from dejadit import Memory

    done = cli(*arguments, code=2)
    assert (message in done.stderr, done.stdout) == (True, "")
    assert ([path.name for path in tmp_path.iterdir()], Memory.all()) == (["home"], [])


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs" / "commands.md").read_text()

    def names(command, path):
        yield path
        yield from (p.opts[0] for p in command.params if p.param_type_name == "option")
        for name, child in getattr(command, "commands", {}).items():
            yield from names(child, f"{path} {name}")

    assert [n for n in names(typer.main.get_command(app), "dejadit") if n not in manual] == []
