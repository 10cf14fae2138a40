"""The core install works outside the checkout, without torch or transformers."""

import subprocess
import sys

import pytest
from conftest import ROOT, T5


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git"])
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
