"""The core install works outside the checkout, without torch or transformers."""

import os
import subprocess
import sys
import tomllib

import pytest
from conftest import ROOT, T5

CLIENTS = ["pytest", "hypothesis", "psutil", "pyicumessageformat", "schemathesis"]
WITHOUT_TORCH = ["formats", "memory", "storage", "text", "evaluation", "server/test_server.py"]


def lower_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    named = [*project["dependencies"], *extras["server"], *extras["postgres"], *extras["smt"]]
    return [name.partition(",")[0].replace(">=", "==") for name in named]


def test_a_package_that_cannot_keep_its_kernels_still_runs(home):
    """Numba looks for a folder to write to through its locators, of which none finds one here."""
    code = "from dejadit.models.runtime.sparse import np, relu_product as f\n"
    code += "x = np.ones((1, 1), 'f'); print(f(x + 1, x).item())"
    only_named = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    assert subprocess.check_output([sys.executable, "-c", code], env=only_named) == b"2.0\n"
    assert list((home / "kernels").rglob("*.nbi"))


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git", "lowest"])
def test_a_clean_install_translates(tmp_path, home, way):
    def run(*command, **options):
        return subprocess.run(
            command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, encoding="utf-8", **options
        ).stdout

    (home / "models").unlink()
    run(sys.executable, "-m", "venv", "venv")
    package = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        run("venv/bin/pip", "wheel", "--no-deps", ROOT)
        (package,) = tmp_path.glob("*.whl")
    if way == "lowest":
        run("venv/bin/pip", "install", *lower_bounds(), f"{ROOT}[server,postgres,smt]")
    else:
        run("venv/bin/pip", "install", package)
    assert not {"torch", "transformers"} & set(run("venv/bin/pip", "list").split())
    options = [
        "--from",
        "en",
        "--to",
        "de",
        "--model",
        T5,
        "--memory",
        ROOT / "examples/memory.tsv",
    ]
    output = run("venv/bin/dejadit", "translate", *options, input="Clean the filter every 90 days.")
    assert output == "Siebeinsatz alle 90 Tage reinigen.\n"
    if way == "lowest":
        run("venv/bin/pip", "install", *lower_bounds(), *CLIENTS)
        chosen = [ROOT / "tests" / name for name in WITHOUT_TORCH]
        subprocess.run([tmp_path / "venv/bin/pytest", "-q", "--tb=short", *chosen], check=True)
