"""Keeps what is new in each request. The work grows with the new turns, not with the conversation."""

import json
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from gateway.assemble.tracing import has_turn_off_the_record
from gateway.digest import digest
from gateway.runtime.auth import Caller
from gateway.runtime.bodies.cleaning import NO_ROOM, Cleaner
from gateway.runtime.bodies.records import StoredBody, StoredRequest, StoredRound
from gateway.runtime.result import HiddenRound
from gateway.runtime.tenant import Tenant
from gateway.state.codec import encode
from gateway.state.request_texts import HeldTexts, RequestTexts
from gateway.wire import ADAPTERS
from gateway.wire.adapter import Adapter
from gateway.wire.prefixes import PrefixCache
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.rawjson import as_object, members

_BLOCK = 32
_ID_LENGTH = 20
_MAX_KNOWN = 10_000
# Fewer bytes than this are quicker to clean again than to look up.
_WORTH_LOOKING_UP = 8000
_MAX_HEADER = 300
_OWN_HEADERS = ("x-gateway-listener", "x-gateway-recall")


@dataclass(frozen=True, slots=True)
class Exchange:
    """Holds what is to be stored of one request."""

    caller: Caller
    profiled: ProfiledRequest
    sent: bytes | None = None
    rounds: Sequence[HiddenRound] = ()


@dataclass
class _Known:
    """Lists the texts that this process has lately stored or renewed for a tenant, and so need not look up."""

    expires: float
    witness: str = field(default_factory=lambda: secrets.token_hex(_ID_LENGTH // 2))
    """Names a text that is older than all of `ids`. A trim or a purge that deletes any of them deletes it too."""
    ids: dict[int, str] = field(default_factory=dict)
    """Maps Python's hash of a part to its id. That hash is quicker than a digest, and keeps no request in memory."""


class BodySaver:
    """Stores requests' bodies. Use each instance from one thread."""

    def __init__(self, cache_bytes: int) -> None:
        self._known: dict[str, _Known] = {}
        self._turn_ids: PrefixCache[str] = PrefixCache(cache_bytes)

    def save(self, tenant: Tenant, exchanges: Sequence[Exchange]) -> list[str]:
        """Returns an id for each exchange, for `Trace.bodies`. It is empty if the bodies are not kept."""
        is_wanted = [not has_turn_off_the_record(exchange.profiled) for exchange in exchanges]
        for _ in range(2 if any(is_wanted) else 0):
            known = self._known.pop(tenant.context.row_key, None)  # so that a failure leaves nothing known
            if known is None or known.expires < time.time() or len(known.ids) > _MAX_KNOWN:
                self._known = {key: other for key, other in self._known.items() if other.expires > time.time()}
                known = _fresh(tenant)
            batch = _Batch(known, self._turn_ids)
            ids = [batch.request(each) if wanted else "" for each, wanted in zip(exchanges, is_wanted, strict=True)]
            if batch.write(tenant):
                self._known[tenant.context.row_key] = known
                return ids
        return [""] * len(exchanges)


def _texts_of(tenant: Tenant) -> RequestTexts | HeldTexts:
    return tenant.traces.texts(on_disk=tenant.context.settings.traces.on_disk)


def _fresh(tenant: Tenant) -> _Known:
    # Texts in use are renewed 24 times within the retention period, and at least once an hour.
    known = _Known(time.time() + 3600 * min(1, tenant.context.settings.traces.max_days))
    _texts_of(tenant).add({known.witness: "null"}, time.time())
    tenant.erased.catch_up()
    return known


class _Batch:
    """Names the parts of some requests, and gathers those that are not known to be stored."""

    def __init__(self, known: _Known, turn_ids: PrefixCache[str]) -> None:
        self._known, self._turn_ids = known, turn_ids
        self._parts: dict[str, tuple[bytes, Cleaner]] = {}
        self._records: dict[str, str] = {}
        self._cleaner = Cleaner(())

    def request(self, exchange: Exchange) -> str:
        caller, request = exchange.caller, exchange.profiled.request
        adapter, self._cleaner = ADAPTERS[request.api], Cleaner(caller.secrets(request.model))
        received = self._body(adapter, request.fields)
        if exchange.sent is None:
            sent = None
        else:
            sent = received if exchange.sent is request.raw else self._body(adapter, members(exchange.sent))
        rounds = tuple(
            StoredRound(self._ids(each.turns), *((each.usage.input, each.usage.output) if each.usage else ()))
            for each in exchange.rounds
        )
        profile = exchange.profiled.client.profile
        names = (name.lower() for name in (*_OWN_HEADERS, *profile.user_headers, *profile.shared_headers))
        headers = {n: self._cleaner.text(caller.headers[n])[:_MAX_HEADER] for n in names if n in caller.headers}
        provider = caller.provider.name if caller.provider else ""
        return self._record(StoredRequest(received, sent, rounds, provider, headers))

    def _body(self, adapter: Adapter, fields: Mapping[str, bytes]) -> StoredBody:
        small = dict(fields)
        large = {name: small.pop(name) for name in (adapter.system_field, "tools") if name and name in small}
        array = small.pop(adapter.turns_field) if small.get(adapter.turns_field, b"").startswith(b"[") else None
        options, named = self._id(as_object(small)), {name: self._id(value) for name, value in large.items()}
        if array is None:
            return StoredBody(options, named)
        ids = self._turn_ids.parse(array, lambda raws, _: self._ids(raws), self._known.witness)
        end = len(ids) - len(ids) % _BLOCK
        blocks = [self._block(ids[start : start + _BLOCK]) for start in range(0, end, _BLOCK)]
        return StoredBody(options, named, tuple(blocks), ids[end:])

    def _ids(self, raws: Sequence[bytes]) -> tuple[str, ...]:
        """Names turns. The newest come first in the batch, so they are the ones kept if there is no room for all."""
        return tuple(map(self._id, reversed(raws)))[::-1]

    def _id(self, raw: bytes) -> str:
        if (key := self._known.ids.get(hash(raw))) is None:
            key = self._known.ids[hash(raw)] = digest(raw)[:_ID_LENGTH]
            self._parts[key] = (raw, self._cleaner)
        return key

    def _block(self, ids: tuple[str, ...]) -> str:
        if (key := self._known.ids.get(hash(ids))) is None:
            key = self._known.ids[hash(ids)] = self._record(ids)
        return key

    def _record(self, record: object) -> str:
        """Names a record of the gateway's own, which needs no cleaning."""
        text = encode(record)
        key = digest("record", text)[:_ID_LENGTH]
        self._records[key] = text
        return key

    def write(self, tenant: Tenant) -> bool:
        """Stores the batch. Returns False, having stored nothing, if texts have been deleted since they were known."""
        texts = _texts_of(tenant)
        is_large = sum(len(raw) for raw, _ in self._parts.values()) > _WORTH_LOOKING_UP
        stored = texts.renew(list(self._parts), time.time()) if is_large else ()
        new = dict(_cleaned(tenant, ((key, *part) for key, part in self._parts.items() if key not in stored)))
        return texts.add(new | self._records, time.time(), if_kept=self._known.witness)


def _cleaned(tenant: Tenant, parts: Iterable[tuple[str, bytes, Cleaner]]) -> Iterable[tuple[str, str]]:
    for key, raw, cleaner in parts:
        if (value := cleaner.clean(raw)) is not NO_ROOM:
            yield key, json.dumps(tenant.erased.blanked(value), separators=(",", ":"))
