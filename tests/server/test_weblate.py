"""Weblate's own connector classes, in an environment of their own."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import checkpoints
import pytest
from serving import new_key, serving

from dejadit import Memory

WEBLATE = "weblate==2026.10.1"
WORDS = {"zh_Hant": "是的", "nb_NO": "Ja", "fil": "Oo", "pt_PT": "Pois", "pt_BR": "Sim"}
_REQUIREMENTS = "from importlib.metadata import requires; print(*requires('weblate'), sep='\\n')"


@pytest.fixture
def weblate_python(tmp_path):
    if named := os.environ.get("WEBLATE_PYTHON"):
        return named
    if not (newer := next(filter(None, map(shutil.which, ("python3.13", "python3.12"))), None)):
        pytest.skip("Weblate needs Python 3.12. Install it, or set WEBLATE_PYTHON.")
    python = tmp_path / "weblate/bin/python"
    subprocess.run([newer, "-m", "venv", tmp_path / "weblate"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--no-deps", WEBLATE], check=True)
    needed = subprocess.check_output([python, "-c", _REQUIREMENTS], text=True).splitlines()
    # Its backup tool has to be compiled, and no connector uses it.
    needed = [name for name in needed if "extra ==" not in name and "borgbackup" not in name]
    subprocess.run([python, "-m", "pip", "install", "psycopg[binary]", *needed], check=True)
    return python


@pytest.mark.slow
def test_weblate_is_set_up_without_german_and_gets_each_variants_memory(weblate_python, tmp_path):
    labels = [f">>{code}<<" for code in ("cmn_Hans", "cmn_Hant", "nob", "tgl", "pob", "por")]
    checkpoints.marian(tmp_path / "model", languages=("fr", "mul"), tokens=labels)
    for code, word in WORDS.items():
        Memory.open(code, "fr", code, tenant="project").add("Oui", word)
    script, key = Path(__file__).with_name("weblate_client.py"), new_key("project")
    with serving(tmp_path, model=tmp_path / "model") as server:
        output = subprocess.check_output([weblate_python, script, tmp_path, server.url, key])
    assert json.loads(output.splitlines()[-1]) == {code: [w, w] for code, w in WORDS.items()}
