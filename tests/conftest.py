import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from dejadit import Memory, Translator
from dejadit.models.library import load_model

T5 = "google-t5/t5-small"
ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is not there")
MANUAL = (ROOT / "examples/manual.txt").read_text(encoding="utf-8").splitlines()
TEXTS = [*MANUAL, "The committee will meet again on Tuesday, unless Mr Okonkwo's report is late."]
# The tests run side by side, and torch's threads would spin while they wait for a core.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def models_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, models_folder):
    """A data folder for each test. Only the prepared models are shared."""
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / "models").symlink_to(models_folder)
    monkeypatch.setenv("DEJADIT_HOME", str(folder))
    for name in ("DEJADIT_DATABASE", "DEJADIT_TENANT"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def t5():
    return load_model(T5)


@pytest.fixture
def memory():
    return Memory.open("test", source="en", target="de")


@pytest.fixture
def pump_memory(memory):
    memory.import_file(ROOT / "examples" / "memory.tsv")
    return memory


@pytest.fixture
def translator(memory):
    return Translator("en", "de", memory=memory, model=T5)


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli(tmp_path):
    """Run the real command, and check its exit code."""

    def run(*arguments, stdin="", code=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "dejadit", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | (env or {}),
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def pairs(memory):
    return [(unit.source.text, unit.target.text) for unit in memory]


def targets(results):
    return [result.target for result in results]


def shared_pairs(name, split="dev"):
    (folder,) = (SHARED / "data").glob(f"{name}.*")
    text = (folder / f"{split}.tsv").read_text(encoding="utf-8")
    return [line.split("\t") for line in text.rstrip("\n").split("\n")]


@pytest.fixture(scope="module")
def running_server(tmp_path_factory, models_folder):
    from serving import serving

    folder = tmp_path_factory.mktemp("served")
    (folder / "models").symlink_to(models_folder)
    with serving(folder, "--upload-mb", "8", env={"DEJADIT_HOME": str(folder)}) as server:
        server.home = folder
        yield server


@pytest.fixture
def server(running_server, home, monkeypatch):
    """One server for a file's tests, each of which is a tenant of its own."""
    monkeypatch.setenv("DEJADIT_HOME", str(running_server.home))
    return running_server


@pytest.fixture
def key(server, tmp_path):
    """For a tenant that has the pump memory."""
    from serving import new_key

    memory = Memory.open("pumps", "en", "de", tenant=tmp_path.name)
    memory.import_file(ROOT / "examples" / "memory.tsv")
    return new_key(tmp_path.name, "pumps")


@pytest.fixture(scope="session")
def postgres_server():
    from postgres import running_postgres

    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres(postgres_server, monkeypatch):
    """A new, empty database, which the test's store then is."""
    monkeypatch.setenv("DEJADIT_DATABASE", postgres_server.new_database())
    return postgres_server


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request):
    if request.param == "postgres":
        request.getfixturevalue("postgres")


def dense_logits(runner, advance):
    logits = runner.logits(advance, np.arange(len(advance.hidden)))
    return logits.inputs @ logits.table.weights.T * logits.table.scales + logits.table.bias
