import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from conftest import ROOT, T5
from serving import finished, new_key, serving, translated, wait_until

from dejadit import Memory, Translator
from dejadit.storage.database import home_database
from dejadit.storage.schema import jobs, uploads

SECRET = ("The zebra valve leaks.", "Das Zebraventil tropft geheim.")


@pytest.fixture
def api(server, key):
    return server.client(key)


def add(api, source, target, memory="pumps"):
    return api.post(f"/api/memories/{memory}/units", json={"source": source, "target": target})


def upload(api, name, content, **fields):
    return api.post("/api/jobs", files={"file": (name, content)}, data=fields)


def test_a_correction_counts_from_the_next_request(api):
    assert translated(api, SECRET[0])["origin"] != "exact"
    unit = add(api, *SECRET).json()["id"]
    found = translated(api, SECRET[0])
    assert (found["target"], found["origin"], found["matches"][0]["id"]) == (
        SECRET[1],
        "exact",
        unit,
    )
    assert "Zebraventil" in translated(api, "The zebra valve is open.")["target"]
    unit = api.patch(f"/api/memories/pumps/units/{unit}", json={"target": "Neu."}).json()["id"]
    assert translated(api, SECRET[0])["target"] == "Neu."
    assert api.delete(f"/api/memories/pumps/units/{unit}").status_code == 204
    assert translated(api, SECRET[0])["origin"] != "exact"


def test_memories_and_glossaries_are_managed(api):
    files = {"file": ("m.tsv", "en\tfr\nGood day\tBien le bonjour\nlonely\t\n")}
    outcome = finished(api, api.post("/api/memories/french/import", files=files))["outcome"]
    assert (outcome["added"], outcome["skipped"][0]["file"]) == (1, "m.tsv")
    assert translated(api, "Good day", memories=["french"])["target"] == "Bien le bonjour"
    assert api.get("/api/memories/french/search?text=good day now").json()[0]["score"] > 0.6
    assert len(api.get("/api/memories/french/concordance?text=BONJOUR").json()) == 1
    assert "Bien le bonjour" in api.get("/api/memories/french/export").text
    first, second = api.get("/api/memories/pumps/units?limit=2").json()
    assert api.get(f"/api/memories/pumps/units?after={first['id']}").json()[0] == second
    assert api.post("/api/memories/french/undo").json() == {"removed": 1}
    failed = finished(api, api.post("/api/memories/french/import", files={"file": ("x.tmx", "<a")}))
    assert failed["outcome"]["error"].startswith("x.tmx")

    new = {"name": "terms", "source": "en", "target": "de"}
    assert [api.post("/api/glossaries", json=new).status_code for _ in "ab"] == [201, 409]
    api.post("/api/glossaries/terms/import", files={"file": ("t.csv", "en,de\ndoor,Pforte\n")})
    api.post("/api/glossaries/terms/terms", json={"source": "window", "target": "Luke"})
    target = translated(api, "We painted a door and a window.", glossaries=["terms"])["target"]
    assert "Pforte" in target and "Luke" in target
    api.delete("/api/glossaries/terms/terms?source=window")
    assert "Luke" not in translated(api, "We painted a window.", glossaries=["terms"])["target"]
    assert "Pforte" in api.get("/api/glossaries/terms/export").text


def test_one_tenants_text_never_reaches_another(server, api):
    unit = add(api, *SECRET).json()["id"]
    job = finished(api, upload(api, "secret.txt", SECRET[0]))["id"]
    translated(api, "The zebra valve is open.")
    other = server.client(new_key("rival"))
    other.post("/api/memories", json={"name": "pumps", "source": "en", "target": "de"})
    uid = api.get("/v3/translation_memories").json()["translation_memories"][0][
        "translation_memory_id"
    ]
    for text in (SECRET[0], "The zebra valve is open."):
        assert translated(other, text)["matches"] == []
    for method, path in [
        *(
            ("GET", f"/api/jobs/{job}{end}")
            for end in ("", "/result", "/segments", "/segments/1/matches")
        ),
        ("DELETE", f"/api/jobs/{job}"),
        ("DELETE", f"/api/memories/pumps/units/{unit}"),
        ("GET", f"/v3/translation_memories/{uid}/segments"),
        ("GET", f"/v3/translation_memories/jobs/{job}"),
        ("GET", f"/download_file/{job}/{job}"),
    ]:
        assert other.request(method, path).status_code == 404, path
    assert other.get("/api/jobs").json() == []
    assert "ebra" not in server.log + server.client().get("/metrics").text


def test_keys_are_hashed_revocable_and_may_be_read_only(server, cli):
    Memory.open("house", "en", "de").add(*SECRET)
    key = cli("keys", "create", "guest", "--memory", "house", "--read-only").stdout.strip()
    guest = server.client(key)
    assert translated(guest, SECRET[0])["target"] == SECRET[1]
    assert add(guest, "a", "b", "house").status_code == 403
    assert guest.delete("/api/memories/house").status_code == 403
    assert not any(key.encode() in f.read_bytes() for f in server.home.glob("memories.db*"))
    assert "could reach" in cli("keys", "create", "writer", "--memory", "house", code=2).stderr
    assert "read-only  house" in cli("keys", "list").stdout.replace("   ", "  ")
    cli("keys", "revoke", key)
    assert [c.get("/api/memories").status_code for c in (guest, server.client())] == [401, 401]


def test_deleting_a_memory_deletes_what_was_derived(server, api):
    rows = "".join(f"line {n} of the okapi\tZeile {n} des Okapischatzes\n" for n in range(600))
    start = api.post("/api/memories/pumps/import", files={"file": ("m.tsv", rows)})
    uid = finished(api, start)["outcome"]["uid"]
    job = finished(api, upload(api, "a.txt", "Close the line."))["id"]
    with sqlite3.connect(server.home / "states.db") as cache:
        count = "SELECT count(*) FROM states WHERE scope = ?"
        assert cache.execute(count, [uid]).fetchone()[0] > 0
        assert (server.home / "indexes" / uid).exists()
        assert api.delete("/api/memories/pumps").status_code == 204
        assert cache.execute(count, [uid]).fetchone()[0] == 0
    assert not (server.home / "indexes" / uid).exists()
    assert not any(b"599 des Okapi" in f.read_bytes() for f in server.home.glob("*.db*"))
    assert api.get(f"/api/jobs/{job}/segments/1/matches").json() == []
    assert "deleted" in api.post("/api/translate", json={"text": "a"}).json()["error"]


FILES = {
    "a.txt": (ROOT / "examples" / "manual.txt").read_text(encoding="utf-8"),
    "a.html": "<h1>Shut the main valve.</h1><p>Clean the <b>filter</b> every 10 days.</p>",
    "a.po": 'msgid "Check the seal."\nmsgstr ""\n\nmsgid "Done"\nmsgstr "Erledigt"\n',
    "a.json": '{"a": "Replace {count} seals."}',
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_comes_back_as_the_library_writes_it(api, tmp_path, write, name):
    source = write(f"in/{name}", FILES[name])
    job = finished(api, upload(api, name, source.read_bytes()))
    memory = Memory.open("pumps", tenant=tmp_path.name)
    Translator("en", "de", memory=memory, model=T5).translate_file(source, tmp_path / name)
    reply = api.get(f"/api/jobs/{job['id']}/result")
    assert reply.content == (tmp_path / name).read_bytes()
    assert reply.headers["content-disposition"].startswith("attachment")


def test_concurrent_requests_share_batches_and_get_their_own_answers(server, key, tmp_path):
    texts = [f"Check the pump {n} times a day." for n in range(2, 26)]
    with ThreadPoolExecutor(24) as pool:
        targets = list(pool.map(lambda text: translated(server.client(key), text)["target"], texts))
    alone = Translator("en", "de", memory=Memory.open("pumps", tenant=tmp_path.name), model=T5)
    assert targets == [alone.translate(text).target for text in texts]


def test_too_much_is_refused(server, api):
    assert api.post("/api/translate", json={"text": ["a"] * 1001}).status_code == 413
    assert api.post("/api/translate", json={"text": "a" * 100_001}).status_code == 413
    assert api.post("/api/translate", content=b" " * 5_000_001).status_code == 413
    chunks, headers = iter([b" " * 10**6] * 6), {"content-type": "application/json"}
    assert api.post("/api/translate", content=chunks, headers=headers).status_code == 413
    assert upload(api, "big.txt", b"\n" * 8_000_001).status_code == 413
    assert upload(server.client(), "big.txt", b"\n" * 6_000_000).status_code == 401


def test_without_keys_it_serves_only_this_machines_own_user(pump_memory, tmp_path, cli):
    assert "Create a key first" in cli("serve", "--host", "0.0.0.0", code=2).stderr
    with serving(tmp_path, "--memory", "test") as server:
        unit = next(iter(pump_memory))
        assert translated(server.client(), unit.source.text)["origin"] == "exact"
        for headers in (
            {"Host": "rebound.example"},
            {"Origin": "http://other.example"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            assert server.client(**headers).get("/api/memories").status_code == 403
        assert server.client(Origin=server.url).get("/api/memories").status_code == 200
        assert "POST /api/translate" in server.client().get("/docs").text
        assert 'dejadit_segments_total{origin="exact"} 1' in server.client().get("/metrics").text
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0


def test_a_job_survives_a_kill_and_lets_a_sentence_pass(tmp_path):
    lines = [f"Room {n} is free." for n in range(900)]
    with serving(tmp_path) as server:
        api = server.client()
        path = (
            "/api/jobs/"
            + upload(api, "a.txt", "\n".join(lines), source="en", target="de").json()["id"]
        )
        wait_until(lambda: api.get(path).json()["translated"])
        assert translated(api, "Good morning.", source="en", target="de")["target"]
        assert api.get(f"{path}/result").status_code == 409
    with serving(tmp_path) as server:
        api = server.client()
        assert api.get(path).json()["translated"] >= 400
        wait_until(lambda: api.get(path).json()["state"] == "done")
        output = api.get(f"{path}/result").text.split("\n")
    unbroken = Translator("en", "de", model=T5).translate_batch(lines)
    assert output == [result.target for result in unbroken]
    assert [n for n, line in enumerate(output) if str(n) not in line or "free" in line] == []


def test_schemathesis_finds_no_server_error(server, api, key, tmp_path):
    job = finished(api, upload(api, "a.html", "<p>Open the <b>valve</b>.</p>"))["id"]
    fixed = f'"path.name" = "pumps"\n"path.job_id" = "{job}"\n"path.number" = 1\n'
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{fixed}")
    api.post("/api/glossaries", json={"name": "pumps", "source": "en", "target": "de"})
    command = [Path(sys.executable).with_name("st"), "run", f"{server.url}/openapi.json"]
    command += ["-H", f"Authorization: Bearer {key}", "-c", "not_a_server_error", "-n", "12"]
    command += ["--seed", "1", "--phases", "examples,coverage,fuzzing"]
    for selection in ("--exclude-method", "--include-method"):  # Deleting comes last.
        done = subprocess.run(
            [*command, selection, "DELETE"], capture_output=True, text=True, cwd=tmp_path
        )
        assert done.returncode == 0, done.stdout[-4000:] + done.stderr
        assert " passed" in done.stdout


def test_a_job_whose_file_is_cut_differently_after_an_upgrade_keeps_peoples_work(api):
    job = finished(api, upload(api, "a.txt", "Good day.\nGood night.\n"))["id"]
    for number in (1, 2):
        api.put(f"/api/jobs/{job}/segments/{number}", json={"target": [f"Text {number}."]})
    with home_database().write() as connection:  # As if the file had been read so.
        settings = connection.execute(jobs.select().where(jobs.c.id == job)).one().settings
        del settings["release"]
        connection.execute(jobs.update().where(jobs.c.id == job).values(settings=settings))
        content = b"Shut the main valve.\nThank you.\nGood night.\n"
        connection.execute(uploads.update().where(uploads.c.job_id == job).values(content=content))
    *_, last = api.get(f"/api/jobs/{job}/segments").json()["segments"]
    assert (last["number"], last["state"], last["target"]) == (4, "locked", ["Text 1."])
    assert last["warnings"]
    wait_until(lambda: api.get(f"/api/jobs/{job}").json()["state"] == "done")
    lines = api.get(f"/api/jobs/{job}/result").text.splitlines()
    assert (lines[0], lines[2:]) == ("Hauptabsperrhahn schließen.", ["Text 2."])


def test_a_memory_in_use_is_warmed_in_the_background_and_leaves_nothing_when_deleted(
    server, key, tmp_path
):
    memory = Memory.open("pumps", tenant=tmp_path.name)
    for n in range(40):
        memory.add(f"Zimmer {n}", f"Stube {n}")

    def cached():
        with closing(sqlite3.connect(server.home / "states.db")) as states:
            query = "SELECT count(*) FROM states WHERE scope = ?"
            return states.execute(query, [memory.states.scope]).fetchone()[0]

    translated(server.client(key), "Clean the filter every 90 days.")
    wait_until(lambda: cached() >= len(memory))
    assert server.client(key).delete("/api/memories/pumps").is_success
    wait_until(lambda: cached() == 0)  # The last units may still be under way.
