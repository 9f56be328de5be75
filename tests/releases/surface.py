"""Lists what programs can depend on, as lines of the form `owner: fact`. A later release may only add lines.

Everything is observed from outside where it can be, so that moving or renaming the source changes no line.
"""

import dataclasses
import datetime as dt
import inspect
import json
import re
import shutil
from contextlib import closing
from importlib import import_module
from importlib.metadata import entry_points

import click
import pytest
from click.testing import CliRunner
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from gateway.cli import main
from gateway.memory.api import EmotionChange, Memory, Thought
from gateway.memory.store import MemoryStore
from gateway.settings import Settings
from gateway.state.files import Folder
from tests.agent import APIS, KEY_LINE, KEY_QUESTION, ROUTES, Agent, body, tool_list
from tests.model import Model, Says
from tests.releases.conversations import SEARCH, hold_all

REQUIRED = " is required"
FRESH_QUESTION = "Where do we keep the spare bicycle key?"
# How an entry lays out its edits is free to change: the stored conversations show that the old layout still decodes.
_EDIT_FIELDS = re.compile(
    r"\.(preface|at|snippets|recalled|loaded|recall_block|injected|splice|unsigned|fresh_start)\b"
)
_PAGES = ("", "savings", "playground", "memories", "emotions", "review", "backups", "source?path=MEMORY.md")
_STATIC = ("inspector.css", "inspector.js", "icon.svg")


def broken_promises(recorded, current):
    """Returns the recorded lines that no longer hold, and what has become required of an existing caller."""
    owners = {line.partition(": ")[0] for line in recorded}
    lost = {line for line in set(recorded) - set(current) if not line.endswith(REQUIRED)}
    demanded = {line for line in set(current) - set(recorded) if line.endswith(REQUIRED)}
    return sorted(lost | {line for line in demanded if line.partition(": ")[0] in owners})


def fields_of(value, path=""):
    """Yields the path of every key in a JSON value."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield f"{path}.{key}"
            yield from fields_of(child, f"{path}.{key}")
    elif isinstance(value, list):
        for child in value:
            yield from fields_of(child, f"{path}[]")


def python(site):
    for module in map(import_module, ("gateway", "gateway.memory.api")):
        for name in module.__all__:
            yield f"{module.__name__}: exports {name}"
            yield from _class(f"{module.__name__}.{name}", getattr(module, name))
    for script in entry_points(group="console_scripts", name="gateway"):
        yield f"console script gateway: runs the command {script.load().name}"


def _class(owner, cls):
    if issubclass(cls, Exception):
        yield f"{owner}: is an exception"
        return
    yield from _signature(f"{owner}()", cls)
    if dataclasses.is_dataclass(cls):
        yield from (f"{owner}: has {field.name}" for field in dataclasses.fields(cls))
        yield f"{owner}: is {'hashable' if cls.__dataclass_params__.frozen else 'mutable'}"
    for name, member in inspect.getmembers(cls):
        if not name.startswith("_"):
            yield f"{owner}: has {name}"
            if inspect.isfunction(member):
                yield from _signature(f"{owner}.{name}()", member)


def _signature(owner, function):
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{owner}: takes {each.name} at position {position}"
        if each.kind is not each.POSITIONAL_ONLY:
            yield f"{owner}: takes {each.name} by name"
        if each.default is each.empty:
            yield f"{owner}: {each.name}{REQUIRED}"
        elif isinstance(each.default, str | int | float | tuple | None):
            yield f"{owner}: {each.name} defaults to {each.default!r}"


def settings(site):
    schema = Settings.model_json_schema()
    return _schema("settings", schema, schema["$defs"])


def _schema(path, node, definitions):
    node = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    yield from (f"{path}: may be {choice}" for choice in node.get("enum", ()))
    yield from (f"{path}: {key}{REQUIRED}" for key in node.get("required", ()))
    if "type" in node:
        yield f"{path}: takes {node['type']}"
    children = [(f"{path}.{key}", child) for key, child in node.get("properties", {}).items()]
    children += [(path, child) for child in node.get("anyOf", ())]
    children += [(f"{path}.*", child) for child in node.get("patternProperties", {}).values()]
    children += [(f"{path}.*", node.get("additionalProperties")), (f"{path}[]", node.get("items"))]
    for place, child in children:
        if isinstance(child, dict):
            yield from _schema(place, child, definitions)


def commands(site):
    return _command("gateway", main)


def _command(owner, command):
    context, parameters = click.Context(command), command.params
    yield from (f"{owner}: takes {flag}" for flag in command.context_settings.get("help_option_names", ()))
    yield f"{owner}: is a command"
    for position, each in enumerate(each for each in parameters if isinstance(each, click.Argument)):
        yield f"{owner}: takes argument {position}"
        yield from [f"{owner}: argument {position}{REQUIRED}"] * each.required
        yield from [f"{owner}: argument {position} repeats"] * (each.nargs < 0)
    for each in (each for each in parameters if isinstance(each, click.Option)):
        for flag in (*each.opts, *each.secondary_opts):
            yield f"{owner}: takes {flag}" + " VALUE" * (not each.is_flag)
            yield from (f"{owner}: {flag} may be {choice}" for choice in getattr(each.type, "choices", ()))
            yield from [f"{owner}: {flag}{REQUIRED}"] * each.required
            yield from [f"{owner}: {flag} repeats"] * each.multiple
            yield from [f"{owner}: {flag} is read from {each.envvar}"] * bool(each.envvar)
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from _command(f"{owner} {name}", command.get_command(context, name))


def _add_memory(site):
    change = EmotionChange("Milo", {"joy": 0.2}, {"joy": 0.9})
    now, thought = dt.datetime.now().astimezone(), Thought("He practised for months.")
    memory = Memory(id="cello", time=now, text="Milo passed his exam.", thoughts=(thought,), emotion_changes=(change,))
    MemoryStore(Folder(site.workspace)).add(memory)


def json_fields(site):
    _add_memory(site)
    questions = site.config.with_name("questions.yaml")
    questions.write_text(json.dumps({"questions": [{"ask": KEY_QUESTION, "needs": [KEY_LINE, "Chinese school"]}]}))
    with site.serving() as gateway:
        gateway.send(Agent().say(KEY_QUESTION))
        flags = ["--config", str(site.config), "--state", str(site.state), "--upstream", gateway.model.url]
        printed = {"doctor": CliRunner().invoke(main, ["doctor", "--json", *flags]).stdout}
    arguments = {"eval": [questions, "--budget", 200], "search": ["bicycle key"], "memory show": ["cello"]}
    for name in ("eval", "explain", "memory list", "memory show", "search", "stats"):
        printed[name] = site.run(*name.split(), *arguments.get(name, ()), "--json")
    for name, text in printed.items():
        # What is forwarded has the client's fields, and an emotion's name is the user's.
        paths = (path for path in fields_of(json.loads(text)) if not re.search(r"\.forwarded\.|\.joy$", path))
        yield from (f"{name} --json: {path}" for path in paths)


def routes(site):
    _add_memory(site)
    with site.serving() as gateway:
        for api, route in ROUTES.items():
            sent = gateway.send(body(api, KEY_QUESTION), api)
            yield from [f"POST {route}: adds memory"] * (KEY_LINE in sent.text)
        for api, route in (("messages", "/v1/messages/count_tokens"), ("responses", "/v1/responses/input_tokens")):
            gateway.client.post(route, json=body(api, FRESH_QUESTION))
            yield from [f"POST {route}: adds memory"] * (KEY_LINE in gateway.model.last.text)
        gateway.client.get("/v1/models")
        yield f"GET /v1/models: is relayed to {gateway.model.last.path}"
        for probe in ("/healthz", "/readyz"):
            yield from (f"GET {probe}: {path}" for path in fields_of(gateway.client.get(probe).json()))
        yield from _inspector(gateway, gateway.trace(sent.reply, "ann").id)


def _inspector(gateway, trace_id):
    pages = (*_PAGES, "requests/{id}", "memories/cello", *(f"static/{name}" for name in _STATIC))
    for page in pages:
        yield f"GET /gateway/{page}: {gateway.client.get('/gateway/' + page.format(id=trace_id)).status_code}"
    yield f"GET /gateway: {gateway.client.get('/gateway', follow_redirects=True).status_code}"
    forms = {
        "playground": {"text": KEY_QUESTION},
        "memories/cello/pin": {"pinned": "no"},
        "memories/cello/edit": {"text": "Milo passed.", "version": "stale"},
        "memories/cello/forget": {},
        "backups": {"key": "cello"},
        "review": {},
    }
    for page, form in forms.items():
        reply = gateway.client.post(f"/gateway/{page}", data=form, headers={"origin": gateway.url})
        yield f"POST /gateway/{page}: {reply.status_code}"


def headers(site):
    raw = json.dumps(Agent().say(FRESH_QUESTION)).encode()
    shutil.rmtree(site.workspace / "memory")  # so that there is one memory to recall, on any date
    _add_memory(site)
    with site.serving({"recall": {"enabled": True, "cooldown_hours": 0}}) as gateway:
        for said in ("hi", KEY_QUESTION):
            yield from _reply_headers(gateway.post(Agent().say(said), x_gateway_recall="off"))
        if gateway.send(raw, x_gateway_bypass="1").raw == raw:
            yield "x-gateway-bypass: sends the request unchanged"
        for name in ("x-gateway-key", "x-api-key"):
            status = gateway.post(raw, **{"authorization": "Bearer other", name: "test-key"}).status_code
            yield f"{name}: with the gateway's key, {status}"
        yield f"x-gateway-recall: another value gives {gateway.post(raw, x_gateway_recall='maybe').status_code}"
        yield from _recall_headers(gateway)
    with site.serving({"server": {"shadow": True}}) as gateway:
        yield from _reply_headers(gateway.post(raw))


def _recall_headers(gateway):
    def recall(day, wish, listener):
        request = Agent(date=f"2026-12-0{day}").say("Tell me a joke.")
        return gateway.trace(gateway.post(request, x_gateway_recall=wish, x_gateway_listener=listener), "ann").recall

    off, to_stranger, to_milo = recall(1, "off", "Milo"), recall(2, "force", "Quillon"), recall(3, "force", "Milo")
    yield f"x-gateway-recall: off gives {len(off.snippets)} recalls"
    if to_stranger.snippets:
        yield "x-gateway-recall: force gives a recall"
    if to_milo.score > to_stranger.score + 0.05:
        yield "x-gateway-listener: favours memories of the listener"


def _reply_headers(reply):
    for name, value in reply.headers.items():
        if name.startswith("x-gateway-"):
            yield f"{name}: is in the reply" + f" as {value}" * (name in ("x-gateway-prompt", "x-gateway-bootstrap"))


def tools(site):
    with site.serving({"memory": {"mode": "both"}}) as gateway:
        sent = gateway.send(body("messages", KEY_QUESTION, tools=tool_list("messages", {"own": ""})), "messages")
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        listed = gateway.client.post("/mcp", json=call, headers={"accept": "application/json, text/event-stream"})
    for tool in sent.body["tools"][1:]:
        yield from _schema(f"tool {tool['name']}", tool["input_schema"], {})
    for tool in listed.json()["result"]["tools"]:
        yield from _schema(f"POST /mcp {tool['name']}", tool["inputSchema"], {})


def _send_every_kind(gateway):
    for api in APIS:
        gateway.model.will(Says("", [SEARCH]), Says(tokens=(1700, 12, 1200)))
        gateway.trace(gateway.post(Agent(api).say(KEY_QUESTION), api), "ann")
    gateway.model.will(lambda handler: handler.answer(429, b"{}"))
    gateway.trace(gateway.post(body("chat", "Thanks!")), "ann")


def metrics(site):
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("OPERATOR_KEY", "operator-key")
        with site.serving({"memory": {"mode": "both"}, "server": {"access_key_env": "OPERATOR_KEY"}}) as gateway:
            _send_every_kind(gateway)
            text = gateway.client.get("/metrics", headers={"authorization": "Bearer operator-key"}).text
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            yield f"{sample.name}: is part of a {family.type}"
            yield from (f"{sample.name}: has {label}={value}" for label, value in sample.labels.items())


def spans(site):
    with closing(Model()) as collector, pytest.MonkeyPatch.context() as environment:
        collector.default = lambda handler: handler.answer(200, b"")
        environment.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.removesuffix("/v1"))
        with site.serving({"memory": {"mode": "both"}}) as gateway:
            _send_every_kind(gateway)
    for seen in collector.seen:
        for span in ExportTraceServiceRequest.FromString(seen.raw).resource_spans[0].scope_spans[0].spans:
            yield from (f"span {span.name}: {each.key} ({each.value.WhichOneof('value')})" for each in span.attributes)


def storage(site):
    hold_all(site)
    for (table,) in site.query("SELECT name FROM sqlite_master WHERE type = 'table'"):
        for name, kind, required in site.query(
            f"SELECT name, type, \"notnull\" AND dflt_value IS NULL FROM pragma_table_info('{table}')"
        ):
            yield f"table {table}: has {name} {kind}"
            yield from [f"table {table}: {name}{REQUIRED}"] * required
    for table in ("ledger_entries", "ledger_bootstraps", "ledger_replies", "traces"):
        paths = {path for (text,) in site.query(f"SELECT body FROM {table}") for path in fields_of(json.loads(text))}
        free = _EDIT_FIELDS.match if table == "ledger_entries" else lambda path: False
        yield from (f"{table}.body: {path}" for path in paths if not free(path))
    yield from (f"adapter: {json.loads(text)['api']}" for (text,) in site.query("SELECT body FROM traces"))
    yield from (f"migration: {name}" for (name,) in site.query("SELECT name FROM migrations"))


PARTS = {
    part.__name__: part
    for part in (python, settings, commands, json_fields, routes, headers, tools, metrics, spans, storage)
}
