"""Several agents of one owner, behind one gateway."""

import json
import re

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.errors import SettingsError
from gateway.runtime.config import key_hash
from gateway.settings.load import load_settings
from tests.agent import APIS, body, sample_files, system_prompt, tool_list
from tests.model import Says
from tests.rig import eventually, write_settings

QUESTION = "What is the name of my boat?"
BOATS = {"main": "Marigold", "shop": "Sandpiper", "ops": "Osprey"}
PREFIXES = {"main": "", "shop": "/agents/shop", "ops": "/agents/ops"}
# All have the same persona and MEMORY.md, so that only the id or the URL tells them apart.
FILES = sample_files("MEMORY.md") | {"MEMORY.md": "# MEMORY.md\n\n- Answer briefly."}


@pytest.fixture
def settings(tmp_path):
    """`ops` lies inside the main workspace, and has a second id."""
    folders = {"main": tmp_path / "main", "shop": tmp_path / "shop", "ops": tmp_path / "main/ops"}
    for name, folder in folders.items():
        (folder / "memory").mkdir(parents=True)
        (folder / "memory/boat.md").write_text(f"# Boat\n- The name of my boat is {BOATS[name]}.\n")
        for file, text in FILES.items():
            (folder / file).write_text(text)
    agents = {
        "shop": {"workspace": folders["shop"]},
        "ops": {"workspace": folders["ops"], "agent_ids": ["ops", "Night"]},
    }
    return {"workspace": folders["main"], "agents": agents}


def from_agent(agent_id, text=QUESTION, api="chat"):
    system = f"{system_prompt(FILES)}\n## Runtime\nRuntime: agent={agent_id} | host=home"
    return body(api, text, system, tools=tool_list(api))


def boats_in(text):
    return {name for name, boat in BOATS.items() if boat in text}


def sent_at(gateway, prefix, request):
    reply = gateway.client.post(f"{prefix}/v1/chat/completions", json=request)
    assert reply.status_code == 200, reply.text
    return gateway.model.last


def tool(gateway, prefix, name, **arguments):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    return gateway.client.post(
        f"{prefix}/mcp", json=call, headers={"accept": "application/json, text/event-stream"}
    ).text


def run(gateway, state, *arguments):
    result = CliRunner().invoke(main, [*arguments, "--config", str(gateway.config), "--state", state])
    assert result.exit_code == 0, result.output
    return result.output


def test_a_request_gets_the_notes_of_the_agent_that_it_names(serve, settings):
    gateway = serve(None, settings)
    expected = {"main": {"main"}, "shop": {"shop"}, "ops": {"ops"}, "night": {"ops"}, "unlisted": set()}
    for api in APIS:
        found = {name: boats_in(gateway.send(from_agent(name, api=api), api).text) for name in expected}
        assert found == expected


def test_a_url_names_the_agent_and_is_not_sent_on(serve, settings, model):
    gateway = serve(None, settings | {"upstream": {"providers": [{"name": "local", "url": model.url}]}})
    for prefix, name in (("/agents/shop", "shop"), ("/agents/Ops", "ops"), ("/agents/default", "main")):
        for route in ("/v1", "/providers/local"):
            reply = gateway.client.post(f"{prefix}{route}/chat/completions", json=body("chat", QUESTION))
            assert (reply.status_code, model.last.path) == (200, "/v1/chat/completions")
            assert boats_in(model.last.text) == {name}


def test_a_request_whose_agent_is_in_doubt_gets_no_notes(serve, settings):
    gateway = serve(None, settings)
    assert not boats_in(sent_at(gateway, "", body("chat", QUESTION)).text)
    assert not boats_in(sent_at(gateway, "", body("chat", QUESTION, system_prompt(FILES))).text)
    assert not boats_in(sent_at(gateway, "/agents/shop", from_agent("ops")).text)
    assert not boats_in(sent_at(gateway, "/agents/shop", from_agent("main")).text)


def test_an_unknown_agent_in_the_url_is_refused(serve, settings):
    gateway = serve(None, settings)
    for path in ("/agents/shoq/v1/chat/completions", "/agents/shoq/mcp", "/agents/shoq/gateway/", "/agents//mcp"):
        reply = gateway.client.post(path, json=body("chat", QUESTION))
        assert (reply.status_code, "no agent named" in reply.text) == (404, True)
    assert not gateway.model.seen


def test_a_tenant_reaches_none_of_the_operators_agents(serve, settings, monkeypatch):
    monkeypatch.setenv("ACCESS", "operator")
    keys = {"tenants": {"shop": {"key_hashes": [key_hash("test-key")]}}, "server": {"access_key_env": "ACCESS"}}
    gateway = serve(None, settings | keys)
    assert not boats_in(gateway.send(from_agent("shop")).text)
    assert "/agents/" not in gateway.client.get("/gateway/").text
    for name in ("shop", "default"):
        assert gateway.client.get(f"/agents/{name}/gateway/memories").status_code == 404
    assert boats_in(gateway.send(from_agent("shop"), x_gateway_key="operator").text) == {"shop"}


def test_each_agent_records_and_searches_its_own_memory(serve, settings, state):
    gateway = serve(None, settings)
    tool(gateway, "/agents/shop", "record_to_memory", content="The till code is kept by Imelda.", importance=0.9)
    sent_at(gateway, "/agents/ops", body("chat", "Remember that the pager is carried by Osvaldo."))
    eventually(lambda: "Osvaldo" in run(gateway, state, "memory", "list", "--agent", "ops"))
    for name, prefix in PREFIXES.items():
        assert boats_in(tool(gateway, prefix, "memory_search", query="name of my boat")) == {name}
        listed = run(gateway, state, "memory", "list", *(["--agent", name] if prefix else []))
        assert ("Imelda" in listed, "Osvaldo" in listed) == (name == "shop", name == "ops")


def test_each_agent_has_its_own_bill_also_when_named_by_its_folder(serve, settings, state):
    gateway = serve(None, settings)
    for name in ("shop", "shop", "main"):
        gateway.trace(gateway.post(from_agent(name)), "default" if name == "main" else f"agent:{name}")

    def requests(*flags):
        return json.loads(run(gateway, state, "stats", "--json", *flags))["requests"]

    assert [requests(), requests("--agent", "shop"), requests("--agent", "ops")] == [1, 2, 0]
    assert requests("--workspace", str(settings["agents"]["shop"]["workspace"])) == 2


def test_the_daily_limit_counts_and_stops_every_agent(serve, settings, state):
    prices = {"prices": {"per_million": 1000, "output_per_million": 0, "read": 1}}
    gateway = serve(None, settings | {"upstream": prices, "limits": {"daily_dollars": 1, "refuse_with": "error"}})
    for name in ("shop", "ops"):
        gateway.model.will(Says(tokens=(600, 1, 0)))
        gateway.send(from_agent(name))
    assert [gateway.post(from_agent(name, f"Over, says {name}.")).status_code for name in BOATS] == [400] * 3
    for name, prefix in PREFIXES.items():
        said = eventually(lambda: re.findall(r"Over, says (\w+)", gateway.client.get(f"{prefix}/gateway/").text))  # noqa: B023
        assert set(said) == {name}
    run(gateway, state, "limit", "lift", "--agent", "shop")
    assert gateway.post(from_agent("ops")).status_code == 200


def test_the_inspector_stays_with_one_agent_until_its_switch_is_used(serve, settings):
    gateway = serve(None, settings)
    tool(gateway, "/agents/shop", "record_to_memory", content="The till code is kept by Imelda.", importance=0.9)
    for name in BOATS:
        gateway.trace(gateway.post(from_agent(name)), "default" if name == "main" else f"agent:{name}")
    waiting, pages = ["/agents/shop/gateway"], {}
    while waiting:
        address = waiting.pop()
        reply = gateway.client.get(address, follow_redirects=True)
        assert reply.status_code == 200, address
        pages[address] = re.sub(r'(?s)<nav class="agents".*?</nav>', "", reply.text)
        for attribute, link in re.findall(r'(href|action)="(/[^"?#]*)', pages[address]):
            assert link.startswith(("/agents/shop/gateway/", "/gateway/static/")), (address, link)
            needs_fields = attribute == "action" or link.endswith(("source", "erase", "line"))
            if link not in pages and link.count("/") > 3 and not needs_fields:
                waiting.append(link)
    assert len(pages) > 10
    assert boats_in("".join(pages.values())) == {"shop"}
    savings = gateway.client.get("/agents/shop/gateway/savings").text
    assert all(f'href="{prefix}/gateway/savings"' in savings for prefix in PREFIXES.values())
    memory = next(address for address in pages if "/memories/" in address)
    pinned = gateway.client.post(f"{memory}/pin", data={"pinned": "1"}, headers={"sec-fetch-site": "same-origin"})
    assert pinned.headers["location"].startswith(memory)


def test_an_agent_can_be_added_while_the_gateway_runs(serve, settings):
    gateway = serve(None, {"workspace": settings["workspace"]})
    assert not boats_in(gateway.send(from_agent("shop")).text)
    write_settings(gateway.config, settings)
    eventually(lambda: "agent:shop" in gateway.runtime.config.tenants and gateway.runtime.is_ready)
    assert boats_in(gateway.send(from_agent("shop")).text) == {"shop"}


def test_an_agents_notes_and_bill_move_to_postgresql(serve, settings, tmp_path, postgresql_url):
    before = serve(None, settings, state=str(tmp_path / "sqlite"))
    before.trace(before.post(from_agent("shop")), "agent:shop")
    before.stop()
    run(before, postgresql_url, "state", "migrate", "--from", str(tmp_path / "sqlite"))
    assert json.loads(run(before, postgresql_url, "stats", "--json", "--agent", "shop"))["requests"] == 1
    replica = serve(None, {"agents": {"shop": {}, "ops": {}}}, state=postgresql_url)
    assert boats_in(replica.send(from_agent("shop")).text) == {"shop"}


def test_doctor_checks_each_agents_workspace(tmp_path, settings, model):
    settings["agents"]["gone"] = {"workspace": tmp_path / "gone"}
    write_settings(config := tmp_path / "gateway.yaml", settings | {"upstream": {"url": model.url}})
    findings = json.loads(CliRunner().invoke(main, ["doctor", "--json", "--config", str(config)]).stdout)
    verdicts = {(each["message"].partition(":")[0], each["verdict"]) for each in findings}
    assert verdicts >= {("Agent shop", "ok"), ("Agent ops", "ok"), ("Agent gone", "failed")}


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("{workspace: a, agents: {shop: {workspace: a}}}", "overlap"),
        ("{workspace: a, agents: {shop: {workspace: a/memory/shop}}}", "overlap"),
        ("{workspace: a, agents: {b: {workspace: a/b}, shop: {workspace: a/memory}}}", "overlap"),
        (
            f"{{agents: {{b: {{workspace: a}}}}, tenants: {{t: {{workspace: a/t, key_hashes: [{key_hash('k')}]}}}}}}",
            "overlap",
        ),
        ("{agent_ids: Shop, agents: {shop: {}}}", "two workspaces"),
        ("{agents: {default: {}}}", "stands for the top-level"),
        ("{agents: {a/b: {}}}", "agents"),
    ],
)
def test_settings_that_would_mix_agents_are_refused(tmp_path, text, error):
    (config := tmp_path / "gateway.yaml").write_text(text)
    with pytest.raises(SettingsError, match=error):
        load_settings(config)


# This is last, because the browser keeps an event loop running until the module ends.
@pytest.mark.browser
@pytest.mark.parametrize("width", [360, 1200])
def test_a_browser_switches_agents_and_keeps_its_page(serve, settings, browser, width):
    gateway = serve(None, settings)
    with browser.new_context(viewport={"width": width, "height": 600}) as context:
        page = context.new_page()
        page.goto(f"{gateway.url}/gateway/memories")
        page.get_by_role("navigation", name="Agents").get_by_role("link", name="shop").click()
        page.wait_for_url("**/agents/shop/gateway/memories")
        page.get_by_role("link", name="memory/boat.md").click()
        page.wait_for_url("**/source?*")
        assert boats_in(page.inner_text("main")) == {"shop"}
        assert page.evaluate("document.documentElement.scrollWidth") <= width
