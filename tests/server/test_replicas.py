import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import pairs
from serving import finished, new_key, serving, translated, wait_until

from dejadit import Glossary, Memory
from dejadit.memory.sweeping import sweep
from dejadit.storage.database import home_database
from dejadit.storage.keys import Keys


def add(client, source, target="x"):
    return client.post("/api/memories/test/units", json={"source": source, "target": target})


def test_replicas_share_corrections_keys_and_jobs(
    postgres, memory, tmp_path, models_folder, home, write
):
    memory.import_file(write("a.tsv", "".join(f"line {n}\tZeile {n}\n" for n in range(600))))
    key, elsewhere = new_key("acme", "test"), tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "models").symlink_to(models_folder)
    with (
        serving(tmp_path) as first,
        serving(tmp_path, env={"DEJADIT_HOME": str(elsewhere)}) as second,
    ):
        one, other = first.client(key), second.client(key)
        assert translated(other, "The zebra valve leaks again.")["origin"] != "exact"
        add(one, "The zebra valve leaks.", "Der Streifenhahn tropft.")
        assert translated(other, "The zebra valve leaks.")["target"] == "Der Streifenhahn tropft."
        assert "Streifenhahn" in translated(other, "The zebra valve leaks again.")["target"]
        job = finished(other, one.post("/api/jobs", files={"file": ("a.txt", "line 7")}))
        assert other.get(f"/api/jobs/{job['id']}/result").text == "Zeile 7"
        assert other.delete("/api/memories/test").status_code == 204
        assert one.post("/api/translate", json={"text": "line 7"}).status_code == 404
        Keys(home_database()).revoke(key)
        assert other.get("/api/memories").status_code == 401
    sweep(home_database())
    assert not [*home.glob("indexes/*"), *elsewhere.glob("indexes/*")]
    assert memory.states.scopes() == []


def test_one_command_moves_an_installation(postgres_server, pump_memory, cli, monkeypatch):
    last = pump_memory.add("Gone", "Weg")
    pump_memory.remove(last)
    Glossary.open("terms", "en", "de").add("valve", "Hahn")
    key, before, url = new_key("acme", "test"), list(pump_memory), postgres_server.new_database()
    assert f"units: {len(before)}" in cli("database", "move", url).stdout
    assert "already holds data" in cli("database", "move", url, code=2).stderr
    monkeypatch.setenv("DEJADIT_DATABASE", url)
    moved = Memory.open("test")
    assert not moved.store.database.is_sqlite
    assert list(moved) == before
    assert moved.add("New", "Neu") > last
    assert moved.undo()[1] == len(before)
    assert [term.target for term in Glossary.open("terms")] == ["Hahn"]
    assert Keys(home_database()).grant(key).memories == [moved.store.id]


def test_a_database_that_is_not_there_is_a_clear_error(cli, tmp_path):
    url = f"postgresql://user:hunter2@/none?host={tmp_path}"
    message = cli("memory", "list", env={"DEJADIT_DATABASE": url}, code=2).stderr
    assert "Check that the server is up" in message
    assert "hunter2" not in message


def test_commands_and_a_server_write_to_one_memory_at_once(
    either_database, memory, tmp_path, cli, write
):
    files = [
        write(f"{n}.tsv", "".join(f"file {n} line {i}\tx\n" for i in range(700))) for n in range(3)
    ]
    with serving(tmp_path) as server, ThreadPoolExecutor(7) as pool:
        commands = [pool.submit(cli, "memory", "import", "test", file) for file in files]
        commands.append(pool.submit(cli, "memory", "add", "test", "by command", "x"))
        count = 0
        while not all(command.done() for command in commands):
            assert add(server.client(), f"by request {count}").status_code == 201
            count += 1
        assert all(command.result().returncode == 0 for command in commands)
        for text in ("file 2 line 699", "by command", f"by request {count - 1}"):
            assert (
                server.client()
                .get("/api/memories/test/search", params={"text": text})
                .json()[0]["score"]
                == 1
            )
    assert len(memory) == 2101 + count


@pytest.mark.parametrize("crashes", [1, pytest.param(8, marks=pytest.mark.slow)])
def test_postgres_crashes_under_load(postgres, memory, tmp_path, crashes):
    acknowledged, statuses, stop = [], set(), threading.Event()

    def load(name):
        client, n = server.client(), 0
        while not stop.is_set():
            reply = add(client, source := f"{name} {(n := n + 1)}")
            acknowledged.extend([source] * (reply.status_code == 201))
            text = client.post("/api/translate", json={"text": "Hello", "memories": ["test"]})
            statuses.update((reply.status_code, text.status_code))

    def progress():
        before = len(acknowledged)
        wait_until(lambda: len(acknowledged) > before + 10)

    with serving(tmp_path) as server, ThreadPoolExecutor(4) as pool:
        lines, fields = "\n".join(f"Room {n}" for n in range(450)), {"memories": "test"}
        job = server.client().post("/api/jobs", files={"file": ("a.txt", lines)}, data=fields)
        clients = [pool.submit(load, name) for name in "abc"]
        try:
            for _ in range(crashes):
                progress()
                postgres.crash()
                wait_until(lambda: server.client().get("/health").status_code == 503)
                postgres.start()
            progress()
        finally:
            stop.set()
        assert [client.result() for client in clients] == [None] * 3
        assert finished(server.client(), job)["translated"] == 450
    assert {200, 201} <= statuses <= {200, 201, 503}
    assert set(acknowledged) <= {source for source, _ in pairs(memory)}
