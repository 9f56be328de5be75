"""Every call that the gateway makes follows the proxy variables, and a failed download is named and tried again."""

import gc
import hashlib
import json
import os
import re
import ssl
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
import trustme
from huggingface_hub import try_to_load_from_cache
from websockets.sync.client import connect
from websockets.sync.server import serve as serve_sockets

from gateway import tokens
from gateway.errors import SettingsError
from gateway.memory.index.embedder import ENGLISH, MULTILINGUAL, EndpointEncoder
from gateway.memory.index.encoder import EmbeddingError
from gateway.memory.write.model import ChatModelError, Model
from gateway.network import proxy_for
from gateway.settings.memory import ModelSettings
from tests.agent import body
from tests.rig import eventually, free_port
from tests.socks import Socks

VOCABULARY_URL = re.search(r"https://\S+", tokens.WITHOUT_VOCABULARY)[0]
VOCABULARY_FILE = hashlib.sha1(VOCABULARY_URL.encode()).hexdigest()


@pytest.fixture(autouse=True)
def _own_variables():
    """The gateway rewrites some variables, so all are put back."""
    before = dict(os.environ)
    for name in before:
        if name.lower().endswith("_proxy"):
            del os.environ[name]
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def socks(model):
    with closing(Socks()) as proxy:
        proxy.ports["model.test"] = model.server_port
        os.environ["ALL_PROXY"] = f"socks5://{proxy.address}"
        yield proxy


@pytest.fixture
def far_url(model):
    """The model's address under a name that only the proxy knows."""
    return f"http://model.test:{model.server_port}/v1"


@pytest.fixture
def certificate(model, tmp_path):
    """Makes the model speak TLS, and returns the file with which to trust it."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("model.test", VOCABULARY_URL.split("/")[2]).configure_cert(context)
    model.finish_request = lambda request, address: _over_tls(model, context, request, address)
    authority.cert_pem.write_to_path(file := tmp_path / "authority.pem")
    return str(file)


def _over_tls(model, context, request, address):
    with context.wrap_socket(request, server_side=True) as secured:
        model.RequestHandlerClass(secured, address, model)


@pytest.fixture
def _failed_handshakes():
    """The HTTP library leaves the socket of a failed SOCKS handshake to the garbage collector."""
    yield
    gc.collect()


def python(script, **variables):
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({}, "https://a.test", None),
        ({"all_proxy": "socks://p:7890/"}, "https://a.test", "socks5h://p:7890"),
        ({"ALL_PROXY": " SOCKS5://p "}, "http://a.test", "socks5h://p:1080"),
        ({"ALL_PROXY": "socks5://p:1", "https_proxy": "q:2"}, "https://a.test", "http://q:2"),
        ({"ALL_PROXY": "socks5://p:1", "HTTPS_PROXY": ""}, "https://a.test", "socks5h://p:1"),
        ({"HTTP_PROXY": "http://p:1"}, "https://a.test", None),
        ({"ALL_PROXY": "socks5://p:1"}, "http://[::1]:8080/v1", None),
        ({"ALL_PROXY": "socks5://p:1", "no_proxy": "b.test, .a.test"}, "https://api.a.test:8443", None),
        ({"ALL_PROXY": "socks5://p:1", "NO_PROXY": "a.test:8080"}, "http://a.test:8080", None),
        ({"ALL_PROXY": "socks5://p:1", "NO_PROXY": "a.test"}, "https://nota.test", "socks5h://p:1"),
        ({"ALL_PROXY": "socks5://p:1", "NO_PROXY": "*"}, "https://a.test", None),
        ({"ALL_PROXY": "socks5://p:1", "NO_PROXY": "::1,192.0.2.0/24"}, "http://192.0.2.7:11434", None),
    ],
)
def test_the_variables_are_read_as_people_write_them(variables, url, proxy):
    os.environ.update(variables)
    assert proxy_for(url) == proxy


@pytest.mark.parametrize("value", ["socks4://ann:tulip@p:1", "socks5://ann:tulip@p:port", "socks5://ann:tulip/@p:1"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(value, serve, far_url):
    os.environ["ALL_PROXY"] = value
    with pytest.raises(SettingsError, match="ALL_PROXY"):
        proxy_for(far_url)
    reply = serve(upstream=far_url).post(body("chat", "Hi"))
    assert (reply.status_code, "ALL_PROXY" in reply.text, "tulip" in reply.text) == (502, True, False)


@pytest.mark.parametrize(
    ("name", "scheme"), [("ALL_PROXY", "socks5"), ("all_proxy", "socks5h"), ("http_proxy", "socks")]
)
def test_the_upstream_is_reached_through_socks_with_a_login(serve, socks, far_url, name, scheme):
    socks.login = ("ann", "p@ss word")
    os.environ[name] = f"{scheme}://ann:p%40ss%20word@{socks.address}"
    gateway = serve(upstream=far_url)
    assert "Noted." in gateway.send(body("chat", "Hi")).reply.text
    assert gateway.send(body("chat", "Hi", stream=True)).reply.text.endswith("[DONE]\n\n")
    assert set(socks.asked) == {"model.test"}
    assert "proxy-authorization" not in gateway.model.last.headers


@pytest.mark.slow
def test_tls_goes_through_socks_and_is_verified(serve, socks, far_url, certificate):
    secure = far_url.replace("http:", "https:")
    os.environ["SSL_CERT_FILE"] = certificate
    socks.ports["other.test"] = socks.ports["model.test"]
    route = {"models": ["other"], "url": secure.replace("model.test", "other.test")}
    gateway = serve(None, {"upstream": {"routes": [route]}}, command=True, upstream=secure)
    assert gateway.send(body("chat", "Hi", stream=True)).reply.text.endswith("[DONE]\n\n")
    assert gateway.post(body("chat", "Hi") | {"model": "other"}).status_code == 502


def test_a_websocket_goes_through_socks(serve, socks):
    with serve_sockets(lambda socket: socket.send(socket.recv()), "127.0.0.1", 0) as far:
        threading.Thread(target=far.serve_forever, daemon=True).start()
        port = socks.ports["model.test"] = far.socket.getsockname()[1]
        gateway = serve(upstream=f"http://model.test:{port}")
        with connect(gateway.url.replace("http", "ws") + "/v1/realtime", proxy=None) as socket:
            socket.send("語")
            assert socket.recv() == "語"


def test_a_model_on_this_machine_is_called_directly(serve, socks, model):
    serve().send(body("chat", "Hi"))
    assert Model(ModelSettings(url=model.url, name="m")).complete("Be brief.", "Hi") == "Noted."
    assert socks.asked == []


@pytest.mark.parametrize("fault", ["wrong password", "unreachable host", "no proxy there", "not a SOCKS proxy"])
@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.usefixtures("_failed_handshakes")
def test_a_failing_proxy_is_an_error_that_names_it(serve, socks, far_url, fault):
    socks.login = ("ann", "other" if fault == "wrong password" else "tulip")
    if fault == "unreachable host":
        socks.ports.clear()
    if fault == "not a SOCKS proxy":
        socks.finish_request = lambda request, _: request.recv(99) and request.sendall(b"HTTP/1.1 400 No\r\n\r\n")
    address = f"127.0.0.1:{free_port()}" if fault == "no proxy there" else socks.address
    os.environ["ALL_PROXY"] = f"socks5://ann:tulip@{address}"
    reply = serve(upstream=far_url).post(body("chat", "Hi"))
    assert (reply.status_code, f"the proxy {address}" in reply.text, "tulip" in reply.text) == (502, True, False)
    with pytest.raises(ChatModelError):
        Model(ModelSettings(url=far_url, name="m")).complete("Be brief.", "Hi")
    with closing(EndpointEncoder(far_url, "m", None)) as encoder, pytest.raises(EmbeddingError):
        encoder.question("Hi")


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.usefixtures("_failed_handshakes")
def test_a_silent_proxy_times_out(socks, far_url, monkeypatch):
    monkeypatch.setattr("gateway.memory.write.model.TIMEOUT_SECONDS", 0.1)
    socks.finish_request = lambda request, _: request.recv(99) and request.recv(99)
    with pytest.raises(ChatModelError, match="Timeout"):
        Model(ModelSettings(url=far_url, name="m")).complete("Be brief.", "Hi")


def test_the_memory_model_and_the_embedding_endpoint_go_through_socks(socks, model, far_url):
    assert Model(ModelSettings(url=far_url, name="m")).complete("Be brief.", "Hi") == "Noted."
    model.will(lambda handler: handler.answer(200, b'{"data": [{"index": 0, "embedding": [1, 0]}]}'))
    with closing(EndpointEncoder(far_url, "m", None)) as encoder:
        assert list(encoder.question("Hi").codes) == [127, 0]
    assert socks.asked == ["model.test"] * 2


@pytest.mark.slow
def test_spans_go_through_socks(serve, socks, model, far_url):
    os.environ |= {"OTEL_EXPORTER_OTLP_ENDPOINT": far_url.removesuffix("/v1"), "OTEL_BSP_SCHEDULE_DELAY": "10"}
    serve(command=True).send(body("chat", "Hi"))
    eventually(lambda: any(seen.path == "/v1/traces" for seen in model.seen))
    assert "model.test" in socks.asked


@pytest.mark.slow
def test_the_vocabulary_comes_through_socks_after_a_failure_and_a_stall(socks, model, certificate, tmp_path, need):
    file = Path(os.environ.get("TIKTOKEN_CACHE_DIR", tmp_path), VOCABULARY_FILE)
    need(file.is_file(), "tiktoken's vocabulary in TIKTOKEN_CACHE_DIR")
    socks.ports[VOCABULARY_URL.split("/")[2]] = model.server_port
    model.will(lambda handler: handler.answer(503, b""), lambda handler: handler.rfile.read(1))
    model.default = lambda handler: handler.answer(200, file.read_bytes())
    script = (
        "import time; from gateway import tokens; tokens.RETRY_SECONDS = 0.5; tokens.load_vocabulary(0)\n"
        "while not tokens.is_exact(): time.sleep(0.05)"
    )
    python(script, TIKTOKEN_CACHE_DIR=str(tmp_path / "cache"), REQUESTS_CA_BUNDLE=certificate)
    assert len(model.seen) >= 3
    assert (tmp_path / "cache" / VOCABULARY_FILE).is_file()
    assert VOCABULARY_FILE in tokens.WITHOUT_VOCABULARY


def as_a_hub(model, files, refusals=0):
    def answer(handler):
        if handler.path.startswith("/api/"):
            if sum(seen.path.startswith("/api/models/") for seen in model.seen) <= refusals:
                return handler.answer(403, b"{}")
            listing = {"id": "m", "siblings": [{"rfilename": name} for name in files]}
            return handler.answer(200, json.dumps(listing).encode())
        data = files[handler.path.split("/", 5)[5]]
        headers = [("x-repo-commit", "0" * 40), ("etag", hashlib.sha1(data).hexdigest())]
        if handler.command == "GET":
            return handler.answer(200, data, headers)
        handler.send_response(200)
        for name, value in [*headers, ("content-length", len(data))]:
            handler.send_header(name, value)
        return handler.end_headers()

    model.default = answer


@pytest.fixture
def mirror(socks, far_url, tmp_path):
    """Points the hub's library at the model, through the proxy and with an empty cache."""
    os.environ |= {"HF_ENDPOINT": far_url.removesuffix("/v1"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    os.environ["ALL_PROXY"] = f"socks://{socks.address}/"  # as GNOME and Clash set it
    for name in ("HF_HUB_DISABLE_XET", "HF_HUB_OFFLINE", "HF_TOKEN"):
        os.environ.pop(name, None)


LOAD = """
from gateway.memory.index import embedder
from gateway.settings.memory import SearchSettings
embedder.RETRY_SECONDS = 0
loaded = embedder.Models(SearchSettings(model={!r}))
for _ in range({}):
    loaded.encoder(0, None)
    print(loaded.state)
"""


@pytest.mark.model
def test_the_model_comes_from_a_mirror_through_socks_at_the_second_try(model, mirror, need):
    cached = {name: try_to_load_from_cache(ENGLISH, name) for name in ("tokenizer.json", "onnx/model_quantized.onnx")}
    need(all(cached.values()), "the English embedding model")
    as_a_hub(model, {name: Path(file).read_bytes() for name, file in cached.items()}, refusals=1)
    first, second = python(LOAD.format("english", 2)).splitlines()
    assert f"{ENGLISH} could not be downloaded from model.test" in first
    assert second == f"Meaning search uses {ENGLISH}."


@pytest.mark.slow
def test_the_multilingual_model_is_the_measured_file_whatever_else_the_hub_offers(model, mirror):
    graphs = ("onnx/model.onnx", "onnx/model_quint8_avx2.onnx")
    needed = ("tokenizer.json", "config.json", "model.safetensors", "sentencepiece.bpe.model")
    as_a_hub(model, {name: name.encode() for name in (*graphs, *needed)})
    python(LOAD.format(MULTILINGUAL, 1))
    assert {seen.path.split("/", 5)[5] for seen in model.seen if "/resolve/" in seen.path} == set(needed)


@pytest.mark.slow
def test_doctor_names_what_could_not_be_downloaded_and_what_to_set(socks, model, mirror, state, tmp_path):
    socks.ports.clear()
    command = [sys.executable, "-m", "gateway", "doctor", "--json", "--upstream", model.url, "--state", state]
    empty = {"TIKTOKEN_CACHE_DIR": str(tmp_path / "cache"), "HOME": str(tmp_path)}
    done = subprocess.run(command, env=os.environ | empty, capture_output=True, text=True)
    said = {each["check"]: each["message"] for each in json.loads(done.stdout) if each["verdict"] == "warning"}
    assert all(word in said["model"] for word in (ENGLISH, "HF_ENDPOINT", "HF_HUB_DISABLE_XET", "ALL_PROXY"))
    assert all(word in said["vocabulary"] for word in (VOCABULARY_URL, "TIKTOKEN_CACHE_DIR", "ALL_PROXY"))
