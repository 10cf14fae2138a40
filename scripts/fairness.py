"""One tenant's waits, beside another who loads the server in every way at once."""

import socket
import threading
import time
from contextlib import suppress

import httpx2
import numpy as np
import psutil
from measuring import sources, table, timed
from server_benchmark import own_home, serving
from suite import Dataset

from dejadit.storage.database import home_database
from dejadit.storage.keys import Keys

SINGLES, STALLED, PAIR = 60, 260, {"source": "en", "target": "de"}


def nuisances(server, key, lines):
    def job(path, name, content, seconds):
        reply = server.call(key, "POST", path, files={"file": (name, content)}, data=PAIR)
        path, until = f"/api/jobs/{reply.json()['id']}", time.monotonic() + seconds
        while time.monotonic() < until and not server.call(key, "GET", path).json()["outcome"]:
            time.sleep(0.5)
        server.call(key, "DELETE", path)

    def stall():
        connections = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(STALLED)]
        for each in connections:
            each.sendall(b"POST /api/translate HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n")
        time.sleep(12)
        for each in connections:
            each.close()

    def hang_up():
        with suppress(httpx2.TimeoutException):
            body = {"text": lines, "memories": [], **PAIR}
            server.call(key, "POST", "/api/translate", json=body, timeout=1)
        time.sleep(2)

    paragraphs = "\n".join(" ".join(lines[n : n + 10]) for n in range(400))
    units = "".join(f"{lines[n % len(lines)][:40]} {n}\tEinheit {n}\n" for n in range(160_000))
    return [
        lambda: job("/api/jobs", "go.txt", "Go.\n" * 3_000_000, 60),
        lambda: job("/api/jobs", "long.txt", paragraphs, 20),
        lambda: job("/api/memories/big/import", "big.tsv", units, 120),
        stall,
        hang_up,
    ]


def measure(arguments):
    lines = sources(Dataset.find(arguments.data, "postgres"), arguments.split)
    with own_home():
        quiet, loud = (Keys(home_database()).create(name, []) for name in ("quiet", "loud"))
        with serving(arguments.model) as server:
            server.call(quiet, "POST", "/api/memories", json={"name": "own", **PAIR})
            over, sizes = threading.Event(), []

            def waits():
                times = []
                for text in lines[:SINGLES]:
                    unit = {"source": f"Zebra {time.monotonic()}", "target": "Zebra"}
                    path = "/api/memories/own/units"
                    correction, reply = timed(lambda: server.call(quiet, "POST", path, json=unit))  # noqa: B023
                    reply.raise_for_status()
                    times.append((timed(server.translate, quiet, text)[0], correction))
                    with suppress(psutil.NoSuchProcess):
                        family = [server.process, *server.process.children()]
                        sizes.append(sum(each.memory_info().rss for each in family) / 1e6)
                    time.sleep(0.1)
                sentences, corrections = 1000 * np.array(times).T
                return [
                    round(np.percentile(sentences, 90)),
                    round(max(corrections)),
                    round(max(sizes)),
                ]

            def repeat(nuisance):
                with suppress(httpx2.TransportError):  # The server is stopped under it.
                    while not over.is_set():
                        nuisance()

            idle = waits()
            for nuisance in nuisances(server, loud, lines):
                threading.Thread(target=repeat, args=[nuisance], daemon=True).start()
            loaded = waits()
            over.set()
            server.process.kill()
    heads = ["The other tenant", "One sentence, p90 in ms", "Slowest correction, ms", "Most MB"]
    table("Fairness", heads, [["is idle", *idle], ["does everything at once", *loaded]])
