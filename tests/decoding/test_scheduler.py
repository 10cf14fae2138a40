import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import T5

from dejadit.decoding.batch import Batch
from dejadit.decoding.request import Request
from dejadit.decoding.scheduler import BatchKind, decode_all


def decode(model, count, length=30, source=(5, 6, 1), plan=list, deliver=lambda *_: None):
    def work():
        deliver((yield Request(source, length, length)))

    sizes = dict.fromkeys(range(count), 3)
    decode_all(sizes, BatchKind(model, 1, None), lambda items: [work() for _ in plan(items)])


def test_calls_share_a_batch_and_each_fails_alone(t5, monkeypatch):
    sizes, step = [], Batch.step
    monkeypatch.setattr(Batch, "step", lambda self: sizes.append(len(self)) or step(self))
    with ThreadPoolExecutor(13) as pool:
        sound = [pool.submit(decode, t5, 1, 80) for _ in range(12)]
        failing = pool.submit(decode, t5, 1, deliver=lambda *_: 1 / 0)
        assert [call.exception() for call in sound] == [None] * 12
    assert isinstance(failing.exception(), ZeroDivisionError)
    assert max(sizes) > 1


def test_a_failure_of_the_model_reaches_the_caller_and_the_workers_go_on(t5):
    with pytest.raises(IndexError):
        decode(t5, 3, source=(10**9, 1))
    delivered = []
    decode(t5, 3, deliver=lambda output: delivered.append(len(output.tokens)))
    assert delivered == [30] * 3


def test_a_sentence_passes_bulk_work_that_holds_every_worker(t5):
    begun, release = threading.Event(), threading.Event()

    def stuck(items):
        begun.set()
        release.wait(60)
        return items

    with ThreadPoolExecutor(1) as pool:
        bulk = pool.submit(decode, t5, 50, 2, plan=stuck)
        begun.wait(60)
        decode(t5, 1)
        assert not bulk.done()
        release.set()
        bulk.result()


def test_a_process_ends_cleanly_while_its_workers_are_busy(t5):
    program = f"""
import threading, time, dejadit
translator = dejadit.Translator("en", "de", model={T5!r})
translator.translate("Open the door.")
texts = [f"Open door {{n}} before you go out into the garden." for n in range(2000)]
threading.Thread(target=translator.translate_batch, args=[texts], daemon=True).start()
time.sleep(1)
"""
    for _ in range(4):  # It depends on where a worker is at that moment.
        assert subprocess.run([sys.executable, "-c", program]).returncode == 0
