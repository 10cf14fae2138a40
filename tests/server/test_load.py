"""One caller must not take the server from the others."""

import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from serving import finished, new_key, serving, translated, wait_until

from dejadit import Memory
from dejadit.storage.database import home_database
from dejadit.storage.jobs import MAX_TRIES
from dejadit.storage.schema import jobs

PAIR = {"source": "en", "target": "de"}
LONG = [
    f"The guests in room {n} would like to stay a little longer than they said." for n in range(900)
]


@pytest.fixture
def api(server, key):
    return server.client(key)


@pytest.fixture
def neighbour(server, tmp_path):
    return server.client(new_key(f"{tmp_path.name}-neighbour"))


def upload(api, content):
    return api.post("/api/jobs", files={"file": ("a.txt", content)}, data=PAIR)


def test_unfinished_bodies_take_no_place_and_time_out(server, api):
    head = b"POST /api/translate HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n"
    address = ("127.0.0.1", urlsplit(server.url).port)
    stalled = [socket.create_connection(address, timeout=60) for _ in range(300)]
    for connection in stalled:
        connection.sendall(head)
    assert translated(api, "Good morning.")["target"]
    for connection in stalled:
        with connection:
            assert connection.recv(12) == b"HTTP/1.1 408"


def test_a_greedy_tenant_is_told_to_wait_and_its_neighbour_is_served(server, key, neighbour):
    with ThreadPoolExecutor(90) as pool:
        api = server.client(key)
        asked = [
            pool.submit(api.post, "/api/translate", json={"text": LONG[n : n + 2]})
            for n in range(90)
        ]
        assert translated(neighbour, "Good morning.", **PAIR)["target"]
    replies = {each.result().status_code: each.result() for each in asked}
    assert set(replies) == {200, 429}
    assert replies[429].headers["retry-after"] == "1"


def test_a_file_of_millions_of_segments_is_refused(api):
    assert "segments" in finished(api, upload(api, "Go.\n" * 1_900_000))["outcome"]["error"]


def test_a_short_job_passes_another_tenants_long_one(api, neighbour):
    paragraphs = "\n".join(" ".join(LONG[n : n + 10]) for n in range(400))
    path = f"/api/jobs/{upload(api, paragraphs).json()['id']}"
    wait_until(lambda: api.get(path).json()["state"] == "running")
    assert finished(neighbour, upload(neighbour, "Good morning."))["state"] == "done"
    assert api.get(path).json()["translated"] < 100
    assert api.delete(path).status_code == 204


def test_an_import_lets_corrections_in_and_shows_all_or_nothing(api, neighbour, tmp_path):
    neighbour.post("/api/memories", json={"name": "own", **PAIR})
    memory = Memory.open("pumps", tenant=tmp_path.name)
    before, lines = len(memory), "".join(f"Room {n}\tZimmer {n}\n" for n in range(40_000))
    reply = api.post("/api/memories/pumps/import", files={"file": ("a.tsv", lines)})
    sizes = set()

    def is_over_after_a_correction():
        unit = {"source": "Yes", "target": "Ja"}
        assert neighbour.post("/api/memories/own/units", json=unit).is_success
        sizes.add(len(memory))
        return api.get(f"/api/jobs/{reply.json()['id']}").json()["outcome"]

    assert wait_until(is_over_after_a_correction)["added"] == 40_000
    assert sizes | {len(memory)} == {before, before + 40_000}


def test_a_job_that_has_killed_the_server_too_often_fails_and_a_tenant_has_a_quota(tmp_path):
    key = new_key("acme")
    with serving(tmp_path, "--quota-mb", "1") as server:
        api = server.client(key)
        assert upload(api, "Go on.\n" * 200_000).status_code == 413
        reply = upload(api, "\n".join(LONG))
    with home_database().write() as connection:
        connection.execute(jobs.update().values(tries=MAX_TRIES))
    with serving(tmp_path) as server:
        assert "stopped each time" in finished(server.client(key), reply)["outcome"]["error"]
