import datetime as dt
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gateway.memory.store import MemoryStore
from gateway.memory.write.recorder import Recorder
from gateway.memory.write.turn import CompletedTurn
from gateway.settings.memory import MemorySettings, ModelSettings

NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)
YES = {"remember": True, "weight": 0.9, "reason": "a boat", "facts": ["The user's boat is the Heron."]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.heard.append((self.path, self.headers, self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": self.server.answer}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.status, server.answer = [], 200, json.dumps(YES)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def tell(model, folder, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "test-key")
    settings = ModelSettings(url=f"http://127.0.0.1:{model.server_port}/v1/", name="m", api_key_env="JUDGE_KEY")
    recorder = Recorder(MemoryStore(folder), MemorySettings(model=settings))
    return lambda prompt, **more: recorder.record(CompletedTurn(prompt, "ok", NOW, **more))


def test_the_model_decides_and_is_not_asked_about_a_secret(model, tell):
    answer = {**YES, "strategy": "detailed", "priority": "medium", "thought_weights": [0.25]}
    model.answer = f"<think>{{hm}}</think>```json\n{json.dumps(answer)}\n```"
    assert tell("Heron, that's the boat. Password: hunter2").reason == "a secret"
    decision = tell("Heron, that's the boat.", reasoning="They named it.")
    assert (decision.reason, decision.weight, decision.priority) == ("a boat", 0.9, "medium")
    assert (decision.memories[0].text, decision.memories[0].thoughts[0].weight) == (YES["facts"][0], 0.25)
    ((path, headers, body),) = model.heard
    assert (path, headers["authorization"], headers["x-gateway-bypass"]) == (
        "/v1/chat/completions",
        "Bearer test-key",
        "1",
    )
    assert b"hunter2" not in body


def test_the_model_can_say_no_but_is_not_asked_about_a_request_or_small_talk(model, tell):
    model.answer = '{"remember": false}'
    assert [tell(prompt).remember for prompt in ("I live in Ghent", "Remember I row", "thanks")] == [False, True, False]
    assert len(model.heard) == 1


@pytest.mark.parametrize(
    ("status", "answer"),
    [
        (500, "{}"),
        (200, None),
        (200, "Sure! I will remember."),
        (200, json.dumps({**YES, "weight": 7})),
        (200, json.dumps({**YES, "facts": []})),
        (200, json.dumps(YES)),
        (200, json.dumps({**YES, "facts": ["The user has lived in Ghent since 1999."]})),
    ],
)
def test_the_rules_decide_where_the_answer_is_unusable(model, tell, caplog, status, answer):
    model.status, model.answer = status, answer
    assert [memory.text for memory in tell("I live in Ghent").memories] == ["I live in Ghent"]
    assert "The rules decide" in caplog.text
