"""Downloads, by the real client from a stand-in hub on the loopback address."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import checkpoints
import pytest
import torch

COMMIT = "1" * 40


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.do_HEAD()
        self.server.fetched.append(self.path)
        self.wfile.write(body)

    def do_HEAD(self):
        parts = self.path.partition("?")[0].strip("/").split("/")
        name = "/".join(parts[2:4] if parts[0] == "api" else parts[:2])
        folder, body = self.server.models.get(name), b""
        if folder and parts[0] == "api":
            files = [{"rfilename": path.name} for path in folder.iterdir()]
            about = {"id": name, "siblings": files, "cardData": {"license": "cc-by-4.0"}}
            body = json.dumps(about).encode()
        elif folder:
            body = (folder / parts[-1]).read_bytes()
        self.send_response(200 if folder else self.server.refusal)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return body

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch, home):
    (home / "models").unlink()
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.models, server.fetched, server.refusal = {}, [], 403
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        yield server
        server.shutdown()


def test_a_refused_default_gives_way_to_the_next_which_then_works_offline(hub, cli, tmp_path):
    folder = tmp_path / "romance"
    checkpoints.marian(folder, languages=("en", "ROMANCE"), tokens=[">>pt<<"])
    for other_copy in ("tf_model.h5", "rust_model.ot"):
        (folder / other_copy).write_bytes(b"large")
    hub.models["Helsinki-NLP/opus-mt-en-ROMANCE"] = folder

    first = cli("translate", "--from", "en", "--to", "pt", stdin="open the valve\n")
    assert "does not offer Helsinki-NLP/opus-mt-tc-big-en-pt" in first.stderr
    assert "licence: cc-by-4.0" in first.stderr
    assert not any("tf_model" in path or "rust_model" in path for path in hub.fetched)

    hub.fetched.clear()
    second = cli("translate", "--from", "en", "--to", "pt", stdin="open the valve\n")
    assert (second.stdout, hub.fetched) == (first.stdout, [])
    assert "opus-mt-en-ROMANCE  cc-by-4.0" in cli("models", "list").stdout


def test_a_failing_hub_is_only_an_error(hub, cli, home):
    hub.refusal = 500
    done = cli("models", "download", "--from", "en", "--to", "de", code=2)
    assert "Cannot download the model Helsinki-NLP/opus-mt-en-de" in done.stderr
    assert not any("t5-base" in path for path in hub.fetched)
    assert not list((home / "models").glob("default-*"))


def test_no_network(hub, cli):
    hub.shutdown()
    hub.server_close()
    assert "Check the network" in cli("models", "download", "some/model", code=2).stderr


@pytest.mark.parametrize(
    ("name", "message"), [("no/such", "hub does not offer it"), ("./no/such/x", "neither a folder")]
)
def test_an_unknown_model(hub, cli, name, message):
    hub.refusal = 404
    assert message in cli("translate", "--from", "en", "--to", "de", "--model", name, code=2).stderr


def test_a_default_that_fails_its_proof_gives_way(t5, hub, cli, tmp_path):
    checkpoints.marian(tmp_path / "broken")
    weights = torch.load(tmp_path / "broken/pytorch_model.bin")
    weights["final_logits_bias"][0, 0] = -100
    torch.save(weights, tmp_path / "broken/pytorch_model.bin")
    t5_files = Path(t5.settings["checkpoint"])
    hub.models = {"Helsinki-NLP/opus-mt-en-de": tmp_path / "broken", "google-t5/t5-base": t5_files}
    done = cli("translate", "--from", "en", "--to", "de", stdin="The house is red.\n")
    assert 'opus-mt-en-de fails the test "ends its sentences"' in done.stderr
    assert done.stdout == "Das Haus ist rot.\n"
    rows = map(json.loads, cli("models", "check", "--json", code=1).stdout.splitlines())
    assert {row["model"] for row in rows if not row["passed"]} == {"Helsinki-NLP/opus-mt-en-de"}


def test_a_pair_with_no_model_of_its_own_goes_through_english(hub, cli, tmp_path):
    for pair in (("it", "en"), ("en", "nl")):
        checkpoints.marian(tmp_path / pair[0], languages=pair)
        hub.models[f"Helsinki-NLP/opus-mt-{'-'.join(pair)}"] = tmp_path / pair[0]
    ready = cli("models", "download", "--from", "it", "--to", "nl").stdout
    assert ready == "".join(f"{name} is ready\n" for name in hub.models)
    assert (
        "none of the default models"
        in cli("models", "download", "--from", "it", "--to", "ja", code=2).stderr
    )
