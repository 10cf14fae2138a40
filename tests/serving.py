"""A real `dejadit serve` on a free loopback port."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2
from conftest import T5

from dejadit.storage.database import home_database
from dejadit.storage.keys import Keys


class Server:
    def __init__(self, process, log):
        self.process, self._log = process, log
        wait_until(lambda: process.poll() is not None or "Listening on" in self.log, 180)
        assert process.poll() is None, self.log
        self.url = re.search(r"Listening on (\S+)", self.log)[1]
        assert self.client().get("/health").status_code == 200

    @property
    def log(self):
        return self._log.read_text()

    def client(self, key=None, **headers):
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)


@contextmanager
def serving(folder, *arguments, env=None, model=T5):
    log = folder / f"server-{time.monotonic_ns()}.log"
    command = [
        sys.executable,
        "-m",
        "dejadit",
        "serve",
        "--port",
        "0",
        "--model",
        model,
        *arguments,
    ]
    with log.open("w") as file:
        process = subprocess.Popen(command, stdout=file, stderr=file, env=os.environ | (env or {}))
    try:
        server = Server(process, log)
        yield server
        assert "Unexpected" not in server.log, server.log
        assert "Traceback" not in server.log, server.log
    finally:
        process.kill()
        process.wait()


def new_key(tenant, *memories, **more):
    return Keys(home_database()).create(tenant, memories, **more)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.03)
    return result


def finished(client, reply):
    assert reply.status_code == 202, reply.text
    path = f"/api/jobs/{reply.json()['id']}"
    return wait_until(
        lambda: (job := client.get(path).json())["state"] in ("done", "failed") and job
    )


def translated(client, text, **fields):
    reply = client.post("/api/translate", json={"text": text, **fields})
    assert reply.status_code == 200, reply.text
    return reply.json()["translations"][0]
