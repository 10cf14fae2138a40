"""The second process must compile for the very types that a real run has, or it saves nothing."""

import subprocess
import sys

from conftest import ROOT, T5

CODE = f"""
import gc, numba
from dejadit import Memory, Translator
from dejadit.translation import compiling

def signatures():
    kernels = (each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher)
    own = (each for each in kernels if each.__module__.startswith("dejadit"))
    return {{each.__name__: len(each.signatures) for each in own if each.signatures}}

compiling._decoding(), compiling._recall(), compiling._search()
before = signatures()
memory = Memory.from_file({str(ROOT / "examples/memory.tsv")!r}, "en", "de")
Translator("en", "de", memory=memory, model={T5!r}).translate("Clean the filter every 90 days.")
after = signatures()
print([name for name in before if after[name] != before[name]], "_describe" in before)
"""


def test_a_real_run_needs_no_other_signature():
    assert subprocess.check_output([sys.executable, "-c", CODE], text=True) == "[] True\n"
