"""With no key set, the gateway serves the account that runs it, and no other."""

import json
import os
import re
import shutil
import socket
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.memory.store.journal import ColdStorage
from gateway.runtime import accounts
from gateway.runtime.accounts import account_at, own_account
from gateway.server.run import _Protocol
from tests import rig
from tests.agent import KEY_LINE, KEY_QUESTION, body
from tests.rig import eventually

OTHER = 65534
CHAT = "/v1/chat/completions"
ASKING = ("-H", "content-type: application/json", "-d", json.dumps(body("chat", KEY_QUESTION)))
UPGRADING = ("-H", "connection: upgrade", "-H", "upgrade: websocket", "-H", "sec-websocket-version: 13")
UPGRADING += ("-H", "sec-websocket-key: " + "A" * 22 + "==")


@pytest.fixture
def other(need):
    """Fetches a URL as another account, and returns the status and the body."""
    if os.name != "posix" or os.geteuid():
        pytest.skip("only root can act as another account")
    curl = need(shutil.which("curl"), "curl")

    def fetch(url, *arguments):
        command = [curl, "-sq", "--noproxy", "*", "--max-time", "60", "-w", "%{http_code}", url, *arguments]
        text = subprocess.run(command, user=OTHER, group=OTHER, cwd="/", capture_output=True, text=True).stdout
        return int(text[-3:]), text[:-3]

    return fetch


@pytest.fixture(params=["kernel", "system's list", "own processes"])
def each_way(request, monkeypatch):
    """Looks accounts up as on Linux, as on Windows, and as on macOS."""

    def denied(_):
        raise psutil.AccessDenied

    unused = "_from_processes" if request.param == "kernel" and psutil.LINUX else "_from_kernel"
    monkeypatch.setattr(accounts, unused, lambda *_: frozenset())
    if request.param == "own processes":
        monkeypatch.setattr(psutil, "net_connections", denied)


@contextmanager
def connected(listening_on="127.0.0.1", connecting_to="127.0.0.1"):
    """Yields a client's socket, and the two addresses as the server sees them."""
    is_six = ":" in listening_on
    if ":" in listening_on + connecting_to and not socket.has_dualstack_ipv6():
        pytest.skip("needs IPv6")
    family = socket.AF_INET6 if is_six else socket.AF_INET
    with (
        socket.create_server((listening_on, 0), family=family, dualstack_ipv6=is_six) as listener,
        socket.create_connection((connecting_to, listener.getsockname()[1])) as client,
        listener.accept()[0] as accepted,
    ):
        yield client, (accepted.getpeername()[:2], accepted.getsockname()[:2])


def secret_address(gateway, state):
    printed = CliRunner().invoke(main, ["key", "--url", "--config", str(gateway.config), "--state", state]).output
    return gateway.url + re.search(r"/gateway-key/[\w-]+", printed)[0], Path(printed.split("delete ")[1].strip()[:-1])


@pytest.mark.usefixtures("each_way")
@pytest.mark.parametrize(
    "hosts",
    [("127.0.0.1",) * 2, ("::1",) * 2, ("::ffff:127.0.0.1", "127.0.0.1"), ("127.0.0.1", "::ffff:127.0.0.1")],
    ids=str,
)
def test_a_connection_is_known_by_its_account_until_it_closes(hosts):
    with connected(*hosts) as (client, ends):
        assert account_at(*ends) == own_account()
        client.shutdown(socket.SHUT_WR)
        assert account_at(*ends) == own_account()
        client.close()
        assert not account_at(*ends)


@pytest.mark.usefixtures("each_way")
def test_a_listener_on_the_clients_port_is_not_taken_for_the_client():
    with connected() as (_, (_, server)), socket.create_server(("127.0.0.1", 0)) as bystander:
        assert not account_at(bystander.getsockname(), server)


@pytest.mark.slow
@pytest.mark.usefixtures("each_way")
def test_another_account_gets_nothing_and_spends_nothing(serve, sample, other, monkeypatch):
    monkeypatch.setenv("HELD_KEY", "the-owners-provider-key")
    gateway = serve(sample, {"upstream": {"api_key_env": "HELD_KEY"}, "agents": {"shop": {}}})
    for path in (
        "/gateway/",
        "/gateway/audit",
        "/gateway/providers",
        "/agents/shop/gateway/",
        "/metrics",
        "/v1/models",
    ):
        status, text = other(gateway.url + path)
        assert (status, "server.allowed_accounts" in text) == (403, True), path
    for path in (CHAT, f"/agents/default{CHAT}", "/mcp", "/v1/embeddings", f"/gateway-key/gw-wrong{CHAT}"):
        assert other(gateway.url + path, *ASKING)[0] == 403, path
    assert other(gateway.url + CHAT, *ASKING, "-H", "x-gateway-bypass: 1")[0] == 403
    assert other(f"{gateway.url}/v1/realtime", *UPGRADING)[0] == 403
    assert "gateway key --url" in other(f"{gateway.url}/gateway/", "-H", "accept: text/html")[1]
    assert not gateway.model.seen
    assert other(f"{gateway.url}/healthz")[0] == 200
    assert KEY_LINE in gateway.client.get("/gateway/source?path=MEMORY.md").text


@pytest.mark.parametrize(
    "server",
    [{"allowed_accounts": OTHER}, {"allowed_accounts": ["nobody"]}, {"open_access": True}, {"access_key_env": "KEY"}],
    ids=str,
)
def test_another_account_is_served_once_the_settings_allow_it(serve, sample, other, monkeypatch, server):
    monkeypatch.setenv("KEY", "a-key")
    gateway = serve(sample, {"server": server})
    assert other(gateway.url + CHAT, *ASKING, "-H", "authorization: Bearer a-key")[0] == 200
    assert KEY_LINE in gateway.model.last.text


def test_where_the_system_cannot_tell_only_the_secret_address_serves(serve, sample, state, monkeypatch, caplog):
    gateway = serve(sample)
    monkeypatch.setattr(accounts, "account_at", lambda *_: frozenset())
    refusal = gateway.post(body("chat", KEY_QUESTION))
    assert (refusal.status_code, "gateway key --url" in refusal.text) == (403, True)
    assert gateway.client.get("/gateway-key//gateway/").status_code == 403

    address, file = secret_address(gateway, state)
    secret = address.rpartition("/")[2]
    assert secret_address(gateway, state)[0] == address
    gateway.trace(gateway.client.post(address + CHAT, json=body("chat", KEY_QUESTION)))
    sent = gateway.model.last
    assert (KEY_LINE in sent.text, sent.path, sent.headers["authorization"]) == (True, CHAT, "Bearer test-key")
    assert secret not in str(gateway.send(body("chat", "Hello"), authorization=f"Bearer {secret}").headers)
    assert secret not in str(sent.headers)
    assert f'href="/gateway-key/{secret}/gateway/savings"' in gateway.client.get(f"{address}/gateway/").text

    file.unlink()
    assert gateway.client.post(address + CHAT, json=body("chat", KEY_QUESTION)).status_code == 403
    assert not any(secret in record.getMessage() for record in caplog.records if record.name.startswith("gateway"))


def test_a_gateway_with_keys_takes_one_in_the_url_but_not_the_secret(serve, sample, state, monkeypatch):
    address, _ = secret_address(serve(sample), state)
    monkeypatch.setenv("KEY", "a/key")
    gateway = serve(sample, {"server": {"access_key_env": "KEY"}})
    assert gateway.client.get("/gateway-key/a%2Fkey/metrics").status_code == 200
    assert gateway.client.get(f"{httpx.URL(address).path}/metrics").status_code == 401


def test_each_connection_is_looked_up_once(serve, monkeypatch):
    asked, config = [], rig.uvicorn.Config
    monkeypatch.setattr(accounts, "account_at", lambda *ends: asked.append(ends) or account_at(*ends))
    monkeypatch.setattr(rig.uvicorn, "Config", lambda app, **options: config(app, http=_Protocol, **options))
    gateway = serve()
    with httpx.Client(base_url=gateway.url, trust_env=False) as second:
        for client in (gateway.client, second) * 3:
            assert client.get("/gateway/providers").status_code == 200
    assert len(asked) == len(set(asked)) == 2


@pytest.mark.slow
def test_the_command_tells_accounts_apart_in_each_worker(serve, sample, other):
    gateway = serve(sample, command=True, workers=2)
    for _ in range(4):
        assert gateway.client.get("/gateway/providers").status_code == 200
        assert other(f"{gateway.url}/gateway/providers")[0] == 403


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_other_accounts_can_read_nothing_that_the_gateway_writes(serve, sample, tmp_path):
    def is_exposed(file, root):
        folders = [folder for folder in file.parents if folder.is_relative_to(root)]
        is_reached = all(folder.stat().st_mode & stat.S_IXOTH for folder in folders)
        return is_reached and file.stat().st_mode & stat.S_IROTH and file.stat().st_size

    (state := tmp_path / "made-by-hand").mkdir()
    for folder in (state, sample):
        folder.chmod(0o755)
    for number in range(300):  # enough for the index to be saved
        lines = (f"- Parcel {number}-{line} went to the depot.\n" for line in range(20))
        (sample / f"memory/parcels-{number}.md").write_text("".join(lines))
    own = set(sample.rglob("*"))
    gateway = serve(sample, state=str(state))
    secret_address(gateway, str(state))
    gateway.trace(gateway.post(body("chat", "Remember that the pager is carried by Osvaldo.")))
    eventually(lambda: list(sample.glob("memory/gateway/**/*.md")) and list(state.glob("index/*/*/*")))
    gateway.stop()
    ColdStorage(str(state)).write("backup", b"A forgotten memory.")
    for command in (["init"], ["memory", "split", "--workspace", str(sample)]):
        result = CliRunner().invoke(main, [*command, str(state / command[0])])
        assert result.exit_code == 0, result.output
    written = [
        (file, root) for root in (state, sample) for file in root.rglob("*") if file.is_file() and file not in own
    ]
    assert [file for file, root in written if is_exposed(file, root)] == []
