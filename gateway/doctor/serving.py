"""Checks what the server itself needs, and whether each model server answers."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from gateway import tokens
from gateway.cache import MEGABYTE
from gateway.doctor.context import FOR_A_SERVICE, DoctorContext, Finding
from gateway.errors import GatewayError
from gateway.network import is_loopback
from gateway.resources import BUNDLED
from gateway.runtime.auth import Authenticator, Caller
from gateway.runtime.rewrite import preview
from gateway.server.proxy.upstream import Upstream, UpstreamRequest
from gateway.server.spans import check_exporter, is_wanted
from gateway.settings import Settings
from gateway.settings.server import Destination
from gateway.state.locations import DEFAULT_TENANT

SECONDS = 10
_KEY_REFUSED = (401, 403)
_ANTHROPIC = {"anthropic-version": "2023-06-01"}

_MIN_FREE = 200 * MEGABYTE
_VOCABULARY_SECONDS = 10


def reachable(context: DoctorContext) -> Iterator[Finding]:
    destinations = _destinations(context.settings)
    if not destinations:
        yield Finding("skipped", "None is set.")
    with context.bare_config() as config:
        for destination, setting in destinations.items():
            visitors = [Caller(config, config.tenants[DEFAULT_TENANT], headers) for headers in ({}, _ANTHROPIC)]
            yield _examined(destination, setting, visitors, context.settings.server.port)


def _destinations(settings: Settings) -> dict[Destination, str]:
    """Each distinct server and key, with the setting that names it."""
    upstreams = {"upstream": settings.upstream}
    upstreams |= {f"tenants.{name}.upstream": each.upstream for name, each in settings.tenants.items() if each.upstream}
    named = []
    for setting, upstream in upstreams.items():
        named.append((setting, upstream.url, upstream.api_key_env))
        for key, listed in (("routes", upstream.routes), ("providers", upstream.providers)):
            named += [(f"{setting}.{key}[{n}]", each.url, each.api_key_env) for n, each in enumerate(listed)]
    if model := settings.memory.model:
        named.append(("memory.model", model.url.rstrip("/"), model.api_key_env))
    found: dict[Destination, str] = {}
    for setting, url, variable in named:
        if url:
            found.setdefault(Destination.model_construct(url=url, api_key_env=variable), setting)
    return found


def _examined(destination: Destination, setting: str, visitors: list[Caller], own_port: int) -> Finding:
    parts = urlsplit(destination.url or "")
    place = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"  # its query may hold a key
    if setting != "memory.model" and is_loopback(parts.hostname or "") and parts.port == own_port:
        return Finding("failed", f"{place} is the gateway's own port. Set {setting}.url to the model server.")
    if destination.api_key_env and not os.environ.get(destination.api_key_env, "").strip():
        return Finding("failed", f"{place} was not tried: the variable that {setting}.api_key_env names is not set.")
    try:
        status, kind = asyncio.run(_ask(destination, visitors))
    except TimeoutError:
        return Finding("failed", f"{place} gave no answer in {SECONDS} seconds. Check {setting}.url and the network.")
    except GatewayError as error:
        return Finding("failed", f"{str(error).rstrip('.')}. Start it, or check {setting}.url.")
    if ".providers[" in setting and status < 500:  # its clients add the version path, so the list may be elsewhere
        return Finding("ok", f"{place} answers.")
    return _judged(status, kind, place, setting, has_key=bool(destination.api_key_env))


async def _ask(destination: Destination, visitors: list[Caller]) -> tuple[int, str]:
    """Through the server's own client, so with its proxy and certificates. A refusal is tried in Anthropic's style."""
    upstream = Upstream()
    try:
        for caller in visitors:
            headers = [(name.encode(), value.encode()) for name, value in caller.headers.items()]
            scope = {"path": "/v1/models", "raw_path": b"/v1/models", "query_string": b"", "headers": headers}
            call = UpstreamRequest(upstream, scope, caller, destination)
            async with asyncio.timeout(SECONDS), await call.send(None) as reply:
                if reply.status not in (400, *_KEY_REFUSED):
                    break
        return reply.status, reply.content_type
    finally:
        await upstream.close()


def _judged(status: int, kind: str, place: str, setting: str, *, has_key: bool) -> Finding:
    if status in _KEY_REFUSED and not has_key:
        return Finding("ok", f"{place} answers, and wants a key: the client's is passed on.")
    if status == 401:
        return Finding("failed", f"{place} refuses the key. Check the variable that {setting}.api_key_env names.")
    if status == 403:
        return Finding("warning", f"{place} will not list models for the key. Check its rights if requests fail.")
    if 300 <= status < 400:
        return Finding("failed", f"{place} redirects, which the gateway does not follow. Set {setting}.url to its end.")
    if status >= 500:
        return Finding("failed", f"{place} answers {status}. Look at its log or status page, and try again.")
    if status == 200 and "json" in kind:
        return Finding("ok", f"{place} answers{', and takes the key' * has_key}.")
    answer = "with no JSON" if status == 200 else status
    return Finding("warning", f"{place}/models answers {answer}. Check that {setting}.url ends in its version path.")


def state(context: DoctorContext) -> Iterator[Finding]:
    if (database := context.database) is None:
        return
    database.execute("UPDATE migrations SET name = name")
    if database.dialect == "sqlite":
        if database.query("PRAGMA quick_check(1)") != [("ok",)]:
            yield Finding("failed", f"{database.name} is damaged. Stop the gateway and delete it: no memory is in it.")
            return
        if (free := shutil.disk_usage(Path(database.name).parent).free) < _MIN_FREE:
            yield Finding("warning", f"Its disk has {free // MEGABYTE} MB left. Free some, or choose another --state.")
    yield Finding("ok", f"{database.name} can be read and written.")


def start_up(context: DoctorContext) -> Iterator[Finding]:
    server = context.settings.server
    with context.bare_config() as config:
        Authenticator(config, server.host)
    if server.access_key_env or context.settings.tenants:
        yield Finding("ok", f"It listens on {server.host}, for holders of a key.")
    elif not server.open_access:
        accounts = ", ".join(("the account that runs it", *server.allowed_accounts))
        yield Finding("ok", f"It listens on {server.host}, for {accounts}.")
    else:
        yield Finding("warning", f"Whoever reaches {server.host} can read your memory. Set server.access_key_env.")
    if server.shadow:
        yield Finding("warning", "Shadow mode is on, so no request is edited. When done, set server.shadow: false.")


def hooks(context: DoctorContext) -> Iterator[Finding]:
    """Loads each hook, and runs it on the bundled request."""
    with context.bare_config(with_hooks=True) as config:
        caller = Caller(config, config.tenants[DEFAULT_TENANT], {})
        runs = preview(caller, (BUNDLED / "config/request.json").read_bytes()).trace.hooks
    failures = [run for run in runs if run.error]
    for run in failures:
        yield Finding(
            "failed", f"{run.name} failed on a sample: {run.error}. Mend it, or drop it from bootstrap.hooks."
        )
    if not failures:
        names = ", ".join(hook.name for hook in config.hooks)
        yield Finding("ok", f"Loaded{' and tried on a sample' * bool(runs)}: {names}." if names else "None is set.")


def vocabulary() -> Iterator[Finding]:
    if tokens.load_vocabulary(_VOCABULARY_SECONDS):
        yield Finding("ok", f"Tokens are counted with {tokens.VOCABULARY}.")
    else:
        yield Finding("warning", f"{tokens.WITHOUT_VOCABULARY} {FOR_A_SERVICE}")


def spans() -> Iterator[Finding]:
    if is_wanted(os.environ):
        check_exporter(os.environ)
        yield Finding("ok", "OpenTelemetry is switched on, and its exporter is installed.")
