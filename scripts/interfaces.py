"""Every command and endpoint, on a small input and on a large one.

The documents are made of exact matches, so that the model's own time hides nothing.
"""

import gzip
import itertools
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import table, timed
from server_benchmark import own_home, serving
from suite import Dataset

from dejadit.storage.database import home_database
from dejadit.storage.keys import Keys

SIZES = {"100 units, 10 segments": (100, 10), "155,309 units, 10,000 segments": (None, 10_000)}
NEW = "The Minister must publish the report within 45 days."
COMMANDS = """
memory import m tm.tsv --from en --to fr
memory list
memory add m Valve Vanne
memory search m {new}
memory concordance m zeppelin
memory edit m 1 --target Autre
memory remove m 2
memory export m -o out.tmx
memory export m -o out.tsv
memory import copy out.tmx
memory undo copy
memory delete copy
glossary import g terms.tsv --from en --to fr
glossary add g valve vanne
glossary list g
glossary remove g valve
glossary export g -o out.csv
translate new.txt --memory m --model {model}
translate new.txt --memory m --model {model} --glossary g
translate doc.txt --memory m --model {model} -o out.txt
translate doc.txt --memory m --model {model} -o out.xlf
merge doc.txt out.xlf -o merged.txt
check out.xlf
check out.xlf --glossary g
analyze doc.txt --memory m
analyze other.txt --memory m
evaluate test.tsv --from en --to fr --compare other=doc.txt
rate export test.tsv --from en --to fr --compare other=doc.txt -o sheets
glossary delete g
keys create tenant
keys list
models list
"""


def write_files(folder, data, units, segments):
    with gzip.open(Dataset.find(data, "canada").folder / "tm.tsv.gz", "rt") as file:
        pairs = [line.rstrip("\n").split("\t") for line in itertools.islice(file, units)]
    chosen = pairs[5 :: len(pairs) // segments][:segments]
    short = {s.lower(): t.lower() for s, t in pairs if 1 < len(s.split()) < 6 and len(t) < 200}
    files = {
        "tm.tsv": map("\t".join, pairs),
        "test.tsv": map("\t".join, chosen),
        "terms.tsv": ["pump\tpompe", *map("\t".join, list(short.items())[:segments])],
        "doc.txt": (source for source, _ in chosen),
        "other.txt": (f"In short, {source}" for source, _ in chosen),
        "new.txt": [NEW],
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines))


def commands(folder, model):
    for line in COMMANDS.strip().split("\n"):
        words = shlex.split(line.format(new=shlex.quote(NEW), model=model))
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "dejadit", *words], cwd=folder, capture_output=True, text=True
        )
        if done.returncode > (words[0] == "check"):
            raise SystemExit(f"{line}: {done.stderr}")
        yield f"`{line.replace(' --model {model}', '')}`", time.perf_counter() - start


def endpoints(folder, server, key):
    times = {}

    def call(method, path, shown="", **fields):
        seconds, reply = timed(lambda: server.call(key, method, path, **fields))
        times[f"`{method} {shown or path}`"] = seconds
        return reply.raise_for_status()

    def upload(path, name, **data):
        return call("POST", path, files={"file": (name, (folder / name).read_bytes())}, data=data)

    def finished(label, reply):
        job, start = f"/api/jobs/{reply.json()['id']}", time.perf_counter()
        while server.call(key, "GET", job).json()["state"] not in ("done", "failed"):
            time.sleep(0.05)
        times[label] = time.perf_counter() - start
        return job

    pair, memory = {"source": "en", "target": "fr"}, "/api/memories/m"
    finished("The import's job", upload(f"{memory}/import", "tm.tsv", **pair))
    for path in ("/api/memories", memory, f"{memory}/units", f"{memory}/export"):
        call("GET", path)
    call("GET", f"{memory}/search", params={"text": NEW})
    call("GET", f"{memory}/concordance", params={"text": "zeppelin"})
    unit = call("POST", f"{memory}/units", json={"source": "Valve", "target": "Vanne"}).json()["id"]
    unit = call("PATCH", f"{memory}/units/{unit}", "…/units/ID", json={"target": "Clapet"}).json()
    call("DELETE", f"{memory}/units/{unit['id']}", "…/units/ID")
    call("POST", "/api/translate", json={"text": NEW})
    call("POST", "/v2/translate", json={"text": [NEW], "source_lang": "EN", "target_lang": "FR"})
    call("POST", "/translate", json={"q": NEW, **pair})
    call("POST", "/api/glossaries", json={"name": "g", **pair})
    upload("/api/glossaries/g/import", "terms.tsv")
    for path in ("/api/glossaries", "/api/glossaries/g/terms", "/api/glossaries/g/export"):
        call("GET", path)
    call(
        "POST",
        "/api/translate",
        "…, with terms",
        json={"text": NEW, "glossaries": ["g"]},
    )
    for path in ("/v3/translation_memories", "/v2/glossaries", "/api/languages", "/metrics"):
        call("GET", path)
    job = finished("The file's job", upload("/api/jobs", "doc.txt", **pair))
    for path in ("", "/segments", "/segments/2/matches", "/concordance?text=zeppelin", "/result"):
        call("GET", job + path, f"/api/jobs/ID{path}")
    call("PUT", f"{job}/segments/2", "…/segments/2", json={"target": ["Autre"], "confirm": True})
    call("POST", f"{job}/terms", "/api/jobs/ID/terms", json={"source": "pump", "target": "pompe"})
    call("GET", "/api/jobs")
    call("DELETE", job, "/api/jobs/ID")
    call("POST", f"{memory}/undo")
    call("DELETE", memory)
    return times


def measure(arguments):
    columns = []
    for size in SIZES.values():
        with own_home(), tempfile.TemporaryDirectory() as name:
            write_files(folder := Path(name), arguments.data, *size)
            times = dict(commands(folder, arguments.model))
            key = Keys(home_database()).create("acme", [], [], False)
            with serving(arguments.model) as server:
                columns.append(times | endpoints(folder, server, key))
    rows = [[label, *(f"{times[label]:.2f}" for times in columns)] for label in columns[0]]
    table("Seconds for each command and endpoint", ["", *SIZES], rows)
