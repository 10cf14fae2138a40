"""The server: its speed beside the library, thousands of tenants, and a long mixed load."""

import http.client
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import httpx2
import numpy as np
import psutil
from measuring import sources, table, timed
from suite import Dataset

from dejadit import Memory, Translator
from dejadit.formats.entry import checked_entry
from dejadit.storage.database import home_database
from dejadit.storage.keys import Keys

CLIENTS, SINGLES, JOB_SEGMENTS, TENANTS, UNITS = 32, 100, 10_000, 2000, 1000


class Server:
    def __init__(self, process):
        self.process, self._own = process, threading.local()
        line = next(line for line in process.stderr if "Listening" in line)
        self.port = int(line.rpartition(":")[2])
        self.client = httpx2.Client(
            base_url=f"http://127.0.0.1:{self.port}", timeout=300, trust_env=False
        )
        threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()

    def translate(self, key, text):
        """With the standard library's client, which takes least of the cores from the server."""
        if not hasattr(self._own, "connection"):
            self._own.connection = http.client.HTTPConnection("127.0.0.1", self.port)
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._own.connection.request(
            "POST", "/api/translate", json.dumps({"text": text}).encode(), headers
        )
        return json.load(self._own.connection.getresponse())["translations"]

    def call(self, key, method, path, **fields):
        return self.client.request(
            method, path, headers={"Authorization": f"Bearer {key}"}, **fields
        )

    def megabytes(self):
        return round(self.process.memory_info().rss / 1e6)


@contextmanager
def serving(model):
    command = [sys.executable, "-m", "dejadit", "serve", "--port", "0", "--model", model]
    process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        yield Server(process)
    finally:
        process.terminate()
        process.wait()


@contextmanager
def own_home():
    """Only the prepared models are shared with the other parts."""
    models = Path(os.environ["DEJADIT_HOME"], "models")
    models.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, DEJADIT_HOME=folder):
        Path(folder, "models").symlink_to(models)
        yield


def speed(arguments):
    dataset = Dataset.find(arguments.data, "postgres")
    lines, memory = sources(dataset, arguments.split), dataset.memory()
    library = Translator(*dataset.languages, memory=memory, model=arguments.model)
    library.warm()
    key = Keys(home_database()).create("benchmark", [memory.name])
    with serving(arguments.model) as server, ThreadPoolExecutor(CLIENTS) as pool:

        def single(text):
            return 1000 * timed(server.translate, key, text)[0]

        def together():
            list(pool.map(single, lines))

        engines = (
            lambda: library.translate_batch(lines),
            together,
            lambda: server.translate(key, lines),
        )
        batch, shared, whole = np.min([[timed(e)[0] for e in engines] for _ in range(3)], axis=0)
        direct, idle = np.array(
            [(1000 * timed(library.translate, t)[0], single(t)) for t in lines[:SINGLES]]
        ).T
        units = [unit.source.text for unit in memory]
        text = "\n".join(f"{units[n % len(units)]} ({n})" for n in range(JOB_SEGMENTS))
        job = (
            "/api/jobs/"
            + server.call(key, "POST", "/api/jobs", files={"file": ("a.txt", text)}).json()["id"]
        )
        while server.call(key, "GET", job).json()["state"] == "queued":
            time.sleep(0.1)
        busy = [time.sleep(0.1) or single(text) for text in lines[:SINGLES]]
        status = server.call(key, "GET", job).json()
        server.call(key, "DELETE", job)
    before, during = np.percentile([idle, busy], 90, axis=1)
    rows = [
        [
            f"{CLIENTS} clients with single sentences, against the library's batch",
            f"{batch / shared:.0%}",
        ],
        ["One request with all sentences, against the same", f"{batch / whole:.0%}"],
        [
            "One sentence: the median of its ms above the library call",
            float(np.median(idle - direct)),
        ],
        [
            "One sentence, p90 in ms: idle; during a job",
            f"{before:.0f}; {during:.0f} ({during / before:.1f} ×)",
        ],
        [
            "Segments of the job that were translated meanwhile",
            f"{status['translated']:,} of {status['segments']:,}",
        ],
    ]
    table("The server, on postgres", ["Measure", "Result"], rows)


def new_tenants(arguments, count):
    """Each has units of the same sources, with targets that carry its own mark."""
    units = Dataset.find(arguments.data, "libreoffice").memory()
    pairs = [(u.source.text, u.target.text) for u in units if 3 <= len(u.source.text.split()) <= 7][
        :UNITS
    ]

    def create():
        database, keys = home_database(), []
        for n in range(count):
            memory = Memory.open("own", "en", "de", tenant=str(n))
            with database.write() as connection:
                entries = (checked_entry(source, f"{target} #{n}#", "") for source, target in pairs)
                memory.store.insert(connection, entries, "generated")
            keys.append(Keys(database).create(str(n), ["own"]))
        return keys

    return [source for source, _ in pairs], create


def tenants(arguments):
    texts, create = new_tenants(arguments, TENANTS)
    with own_home():
        keys = create()
        with serving(arguments.model) as server, ThreadPoolExecutor(8) as pool:

            def visit(n):
                found = server.translate(keys[n], [text := texts[n % 50], f"{text} again"])
                marks = Counter(
                    re.findall(
                        r"#(\d+)#", json.dumps([f["matches"] for f in found]) + found[0]["target"]
                    )
                )
                return marks.pop(str(n), 0) > 0, marks.total(), server.megabytes()

            seconds, visits = timed(lambda: list(pool.map(visit, range(TENANTS))))
    own, foreign, sizes = zip(*visits, strict=True)
    columns = [
        "Peak resident MB",
        "Saw their own units",
        "Units of others seen",
        "First requests a second",
    ]
    table(
        f"{TENANTS:,} tenants of {UNITS:,} units",
        columns,
        [[max(sizes), sum(own), sum(foreign), TENANTS / seconds]],
    )


def soak(arguments):
    texts, create = new_tenants(arguments, 50)
    statuses, sizes = Counter(), []

    def work(seed):
        chance = random.Random(seed)
        while time.monotonic() < end:
            key, text = chance.choice(keys), f"{chance.choice(texts)} {chance.randrange(10**6)}"
            calls = {
                "/api/translate": {"json": {"text": [text, chance.choice(texts)]}},
                "/v2/translate": {
                    "json": {"text": f"<b>{text}</b>", "target_lang": "DE", "tag_handling": "xml"}
                },
                "/api/memories/own/units": {"json": {"source": text, "target": text}},
                "/api/memories/own/import": {"files": {"file": ("a.tsv", f"{text}\tx\n")}},
                "/api/jobs": {
                    "files": {"file": ("a.txt", "\n".join(f"{text} {n}" for n in range(20)))}
                },
                "/translate": {"json": {"q": 5}},
            }
            (path,) = chance.choices(list(calls), [50, 20, 20, 3, 2, 5])
            statuses[server.call(key, "POST", path, **calls[path]).status_code] += 1
            time.sleep(0.4)

    with own_home():
        keys = create()
        with serving(arguments.model) as server, ThreadPoolExecutor(4) as pool:
            end = time.monotonic() + 60 * arguments.minutes
            clients = [pool.submit(work, seed) for seed in range(4)]
            for _ in range(6):
                time.sleep(10 * arguments.minutes)
                sizes.append(server.megabytes())
            for client in clients:
                client.result()
    row = [dict(sorted(statuses.items())), ", ".join(map(str, sizes))]
    table(
        f"{arguments.minutes:g} minutes of mixed load",
        ["Answers by status", "Resident MB, each sixth"],
        [row],
    )
