import os
import secrets
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from conftest import T5
from serving import wait_until

LINES = [f"Clean the <b>filter</b> {n} times." if n % 9 else f"Seal {n % 2}" for n in range(1400)]
MODEL = ["--from", "en", "--to", "de", "--model", T5, "--memory", "test"]
RAY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Loopback only.
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),  # Else Ray writes one into ~/.ray.
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, models_folder):
    """Two nodes, whose data folder has none of the driver's memories."""
    home = tmp_path_factory.mktemp("node")
    (home / "models").symlink_to(models_folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEJADIT_HOME", str(home))
        for name, value in RAY.items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}
        nodes = Cluster(initialize_head=True, head_node_args={"include_dashboard": False, **node})
        nodes.add_node(**node)
        yield nodes.address
        nodes.shutdown()


def workers():
    children = psutil.Process().children(recursive=True)
    found = []
    for child in children:
        with suppress(psutil.Error):
            found += [(child.pid, child.memory_info().rss)] * (
                "MapWorker" in child.name() + str(child.cmdline())
            )
    return found


def test_a_cluster_gives_one_processs_output_despite_kills(
    cluster, pump_memory, write, cli, home, tmp_path, t5
):
    write("in/a.txt", "\n".join(LINES))
    write("in/b/c.html", "<p>Shut the main valve.</p>")
    arguments = [
        "translate",
        tmp_path / "in",
        *MODEL,
        "--glossary",
        write("g.csv", "en,de\nseal,Ring\n"),
        "--json",
    ]
    alone = cli(*arguments, "-o", tmp_path / "alone").stdout
    command = [
        sys.executable,
        "-m",
        "dejadit",
        *map(str, arguments),
        "--ray",
        cluster,
        "-o",
        tmp_path / "out",
    ]
    with subprocess.Popen(command) as process:
        wait_until(lambda: list(home.glob("runs/chunks/*.json")) or process.poll() is not None, 180)
        process.kill()
    assert not (tmp_path / "out").exists()
    wait_until(lambda: not workers())
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        busy = wait_until(lambda: [pid for pid, size in workers() if size > 330e6], 180)
        os.kill(busy[0], signal.SIGKILL)
        printed, messages = process.communicate()
    assert process.returncode == 0, messages
    assert "Resuming" in messages
    assert printed == alone
    for name in ("a.txt", "b/c.html"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()
    assert not list(home.glob("runs/chunks/*"))


@pytest.mark.slow
def test_a_local_cluster_keeps_the_order_of_standard_input(pump_memory, cli, tmp_path, t5):
    text = "\n".join(LINES[:500])
    environment = {"RAY_AUTH_TOKEN": RAY["RAY_AUTH_TOKEN"]}
    spread = cli("translate", *MODEL, "--ray", "local", stdin=text, env=environment)
    assert spread.stdout == cli("translate", *MODEL, stdin=text).stdout
