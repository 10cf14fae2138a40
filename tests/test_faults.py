"""Kills, full disks and damaged files lose nothing, and the next run just works."""

import os
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import checkpoints
import pytest
from conftest import ROOT, T5, pairs

from dejadit import DejaditError, Memory, Translator
from dejadit.models.hub import fetching
from dejadit.models.library import load_model

COMMAND = [sys.executable, "-m", "dejadit"]
KILLS = pytest.mark.parametrize("kills", [2, pytest.param(20, marks=pytest.mark.slow)])
MODEL = ["--from", "en", "--to", "de", "--model", T5]
ADDER = """
import sys, dejadit
memory = dejadit.Memory.open("test")
for n in range(300):
    memory.add(f"{sys.argv[1]} {n}", "x")
    memory.search("catch up")
    print(f"{sys.argv[1]} {n}", flush=True)
"""


def killed_runs(kills, command, reset=lambda n: None):
    """Time a whole run, and then kill others at seeded moments. Yields what each has printed."""
    chance, seconds = random.Random(kills), None
    for n in range(kills + 1):
        reset(n)
        started = time.monotonic()
        with subprocess.Popen(
            list(map(str, command(n))), stdout=subprocess.PIPE, text=True
        ) as process:
            if seconds:  # Little happens in the first part, while Python loads.
                time.sleep(seconds * chance.uniform(0.3, 1))
                process.kill()
            printed = process.communicate()[0]
        assert seconds or process.returncode == 0
        seconds = seconds or time.monotonic() - started
        yield n, printed


def lines(count, word="line"):
    return "".join(f"{word} {n}\tZeile {n}\n" for n in range(count))


@KILLS
def test_a_killed_import_adds_all_or_nothing(memory, write, kills):
    def command(n):
        return [*COMMAND, "memory", "import", "test", write("a.tsv", lines(12_000, f"run{n}"))]

    for n, printed in killed_runs(kills, command):
        assert len(memory) - 12_000 * n in ([12_000] if printed else [0, 12_000])
        memory.import_file(command(n)[-1])
        assert len(memory) == 12_000 * (n + 1)
        assert Memory.open("test").search(f"run{n} 11999")[0].score == 1


@KILLS
def test_a_kill_loses_no_acknowledged_unit(memory, kills):
    for _, printed in killed_runs(kills, lambda n: [sys.executable, "-c", ADDER, f"run{n}"]):
        acknowledged = printed.split("\n")[:-1]
        assert set(acknowledged) <= {source for source, _ in pairs(memory)}
        assert all(found[0].score == 1 for found in Memory.open("test").search_batch(acknowledged))


@KILLS
def test_a_killed_warming_changes_no_translation(memory, write, kills, t5):
    memory.import_file(write("a.tsv", lines(1200)))
    command, texts, seen = (
        [*COMMAND, "memory", "warm", "test", "--model", T5],
        ["line 7 ends"],
        set(),
    )
    for _ in killed_runs(kills, lambda n: command, lambda n: memory.states.clear()):
        translator = Translator("en", "de", memory=Memory.open("test"), model=T5)
        seen.add(translator.translate_batch(texts)[0].target)
    assert len(seen) == 1
    assert translator.warm()[0].units == 1200


@KILLS
def test_a_killed_preparation_is_done_again(home, tmp_path, kills):
    (home / "models").unlink()
    checkpoints.marian(folder := tmp_path / "model")
    command, seen = [*COMMAND, "models", "download", folder], set()
    for _ in killed_runs(kills, lambda n: command, lambda n: shutil.rmtree(home / "models", True)):
        seen.add(Translator("en", "de", model=folder).translate("open the valve").target)
        assert not [path for path in home.glob("models/.staged-*") if any(path.iterdir())]
    assert len(seen) == 1


@KILLS
def test_a_killed_translation_leaves_no_half_file(write, tmp_path, kills, cli, t5):
    for n in range(40):
        write(f"in/{n}.txt", f"Room {n} is free.\n")
    output, arguments = (
        tmp_path / "out",
        ["translate", tmp_path / "in", *MODEL, "-o", tmp_path / "out"],
    )

    def written():
        return {path.name: path.read_bytes() for path in output.glob("*.txt")}

    for n, _ in killed_runs(
        kills, lambda n: [*COMMAND, *arguments], lambda n: shutil.rmtree(output, True)
    ):
        whole = whole if n else written()  # noqa: F821
        assert written().items() <= whole.items()
        cli(*arguments)
        assert written() == whole
    assert len(whole) == 40


def restricted(arguments, prefix=(), **options):
    done = subprocess.run(
        [*prefix, *COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_a_full_disk_is_a_clear_error_and_loses_nothing(pump_memory, write, tmp_path, t5):
    """No file may grow past 100 kB, which fails writes as a full disk does."""

    def full(*arguments, **options):
        return restricted(
            arguments,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5)),
            **options,
        )

    Translator("en", "de", memory=pump_memory, model=T5).translate("Compile the loops.")
    pump_memory.states.clear()
    pump_memory.store.database.forget_deleted()
    before = pairs(pump_memory)
    done = full("memory", "import", "test", write("a.tsv", lines(9000)))
    assert (done.returncode, "free space" in done.stderr, pairs(pump_memory)) == (2, True, before)
    output = write("out.xlf.txt", "")
    done = full("translate", write("in.txt", "1\n" * 90_000), *MODEL, "-o", output)
    assert (done.returncode, "Cannot write" in done.stderr, output.read_text()) == (2, True, "")
    done = full("translate", *MODEL, "--memory", "test", input="Clean the filter every 90 days.")
    assert done.stdout == "Siebeinsatz alle 90 Tage reinigen.\n"


def test_a_read_only_home_is_a_clear_error(home, tmp_path):
    # Root would write regardless, so it gives that right up.
    prefix = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    assert (
        restricted(["memory", "add", "a", "one", "eins", "--from", "en", "--to", "de"]).returncode
        == 0
    )
    for path in (*home.glob("*.db"), home):
        path.chmod(0o500)
    try:
        for folder in (home, home / "new"):
            environment = os.environ | {"DEJADIT_HOME": str(folder)}
            done = restricted(["memory", "add", "a", "two", "zwei"], prefix, env=environment)
            assert (done.returncode, str(folder) in done.stderr) == (2, True)
    finally:
        for path in (home, *home.glob("*.db*")):
            path.chmod(0o700)
    assert pairs(Memory.open("a")) == [("one", "eins")]


@pytest.mark.parametrize("share", [0, 0.5])
def test_cut_derived_files_are_rebuilt(write, home, cli, share):
    cli(
        "memory",
        "import",
        "a",
        write("a.tsv", lines(600)),
        ROOT / "examples/memory.tsv",
        *MODEL[:4],
    )
    arguments, text = ("translate", *MODEL, "--memory", "a"), "Clean the filter every 90 days.\n"
    expected = cli(*arguments, stdin=text).stdout
    for path in [*home.glob("indexes/*/*/*/*.npy"), home / "states.db"]:
        os.truncate(path, int(share * path.stat().st_size))
    assert cli(*arguments, stdin=text).stdout == expected


def test_a_cut_model_is_prepared_or_fetched_again(home, tmp_path, monkeypatch):
    (home / "models").unlink()
    checkpoints.marian(published := tmp_path / "published", weights="safetensors")
    cached = Path(shutil.copytree(published, tmp_path / "cached"))
    os.truncate(cached / "model.safetensors", 5000)
    with pytest.raises(DejaditError, match="missing or damaged"):
        load_model(cached)
    monkeypatch.setattr(
        fetching,
        "download",
        lambda name, again=False: fetching.Download(published if again else cached, ""),
    )
    first = load_model("someone/model")
    os.truncate(first.folder / "decoder1.onnx", 100)
    assert load_model("someone/model").fingerprint != first.fingerprint
    assert Translator("en", "de", model="someone/model").translate("open the valve").target
