import json
import re
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from gateway.runtime.config import key_hash
from tests.agent import APIS, Agent, body
from tests.model import Model, Says
from tests.rig import eventually, write_settings

MARK = re.compile(r"zq(\d{3})[a-z]")
"""Everything that a tenant keeps or says bears its number."""
QUESTION = "What is the name of my boat?"
PAGES = ("", "memories", "memories?q=boat", "source?path=MEMORY.md", "savings", "emotions", "review", "backups")


def keyed(name, **more):
    return {"key_hashes": [key_hash(f"key-{name}")]} | more


class Household:
    """One tenant. Each act returns all that came back, or went to the model, on its behalf."""

    def __init__(self, number, root):
        self.number, self.name, self.folder = number, f"zq{number:03}t", root / str(number)
        self.headers, self.ids = {"x-gateway-key": f"key-{self.name}"}, []
        # All have the same paths, headings, questions and upstream key, so that any shared cache would be hit.
        self.memory = f"# Notes\n- The name of my boat is zq{number:03}b.\n"
        (self.folder / "memory").mkdir(parents=True)
        (self.folder / "MEMORY.md").write_text(self.memory)

    def send(self, gateway, request, api="chat"):
        reply = gateway.post(request, api, **self.headers, x_test_tenant=self.name)
        assert reply.status_code == 200
        self.ids.append(f"requests/{reply.headers['x-gateway-trace']}")
        return reply.text + "".join(s.text for s in list(gateway.model.seen) if s.headers["x-test-tenant"] == self.name)

    def ask(self, gateway, random, _):
        api = random.choice(APIS)
        request = random.choice([body(api, QUESTION), Agent(api, {"MEMORY.md": self.memory}).say(QUESTION)])
        return self.send(gateway, request, api)

    def let_the_model_search(self, gateway, random, _):
        api = random.choice(APIS)
        return self.send(gateway, body(api, "Look it up in your memory, please."), api)

    def use_mcp(self, gateway, *_):
        def call(name, **arguments):
            message = {
                "jsonrpc": "2.0",
                "id": 1,
                "method": "tools/call",
                "params": {"name": name, "arguments": arguments},
            }
            headers = self.headers | {"accept": "application/json, text/event-stream"}
            return gateway.client.post("/mcp", json=message, headers=headers).text

        call("record_to_memory", content=f"My cat is called zq{self.number:03}c.", importance=0.9)
        found = call("retrieve_from_memory", keywords=["cat"])
        assert f"zq{self.number:03}c" in found
        self.ids += [f"memories/{m.id}" for m in gateway.runtime.config.tenants[self.name].store.all()]
        return found + call("memory_search", query="boat")

    def browse(self, gateway, random, other):
        paths = [*random.sample(PAGES, 2), "source?path=MEMORY.md", *self.ids[-1:], *other.ids[:1], *other.ids[-1:]]
        replies = [gateway.client.get(f"/gateway/{path}", headers=self.headers) for path in paths]
        assert all(reply.status_code in (200, 404) for reply in replies)
        return "".join(reply.text for reply in replies)

    def scrape(self, gateway, *_):
        return gateway.client.get("/metrics", headers=self.headers).text


def search_when_told(handler):
    wants = b"Look it up" in handler.seen.raw and b'"call_' not in handler.seen.raw
    handler.say(Says("", (("memory_search", {"query": "name of my boat"}),)) if wants else Says())


@pytest.mark.timeout(900)
@pytest.mark.slow
def test_no_byte_of_one_of_100_tenants_reaches_another(serve, tmp_path):
    homes = [Household(number, tmp_path / "homes") for number in range(100)]
    tenants = {home.name: keyed(home.name, workspace=home.folder) for home in homes}
    gateway = serve(None, {"tenants": tenants, "memory": {"mode": "both"}})
    gateway.model.default = search_when_told
    acts = (Household.ask, Household.let_the_model_search, Household.use_mcp, Household.browse, Household.scrape)
    steps = [(home, act) for home in homes for act in acts]
    Random(8).shuffle(steps)

    def take(number):
        (home, act), random = steps[number], Random(number)
        seen = act(home, gateway, random, random.choice(homes))
        assert set(map(int, MARK.findall(seen))) == {home.number}, act.__name__

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(take, range(len(steps))))
    rounds = [seen for seen in gateway.model.seen if b'"call_' in seen.raw]
    assert len(rounds) == len(homes)
    for seen in gateway.model.seen:
        assert set(MARK.findall(seen.text)) <= {seen.headers["x-test-tenant"][2:5]}
    assert all(MARK.search(json.dumps((seen.body.get("messages") or seen.body["input"])[-1])) for seen in rounds)


def test_a_tenant_has_its_own_upstream_key_and_limit_and_not_the_default_workspace(serve, sample, monkeypatch, request):
    request.addfinalizer((own := Model()).close)
    monkeypatch.setenv("ANN_KEY", "ann-upstream")
    ann = keyed("ann", upstream={"url": own.url, "api_key_env": "ANN_KEY"}, requests_per_minute=1)
    gateway, question = serve(sample, {"tenants": {"ann": ann, "bob": keyed("bob")}}), body("chat", "Where is my key?")
    first, second = (gateway.post(question, authorization="Bearer key-ann") for _ in range(2))
    assert (first.status_code, second.status_code, second.json()["error"]["type"]) == (200, 429, "rate_limit_error")
    assert 0 < int(second.headers["retry-after"]) <= 60
    assert [seen.headers["authorization"] for seen in own.seen] == ["Bearer ann-upstream"]
    assert gateway.send(question, authorization="Bearer key-bob").body == question
    assert "authorization" not in gateway.model.last.headers


def test_a_key_is_added_and_revoked_without_a_restart(serve):
    gateway = serve(None, {"tenants": {"ann": keyed("old")}})
    write_settings(gateway.config, {"tenants": {"ann": keyed("newer")}})
    eventually(lambda: gateway.post(body("chat", "Hi"), x_api_key="key-newer").status_code == 200)
    assert gateway.post(body("chat", "Hi"), x_api_key="key-old").status_code == 401
