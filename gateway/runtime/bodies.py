"""Keeps the bodies of requests for the inspector, and puts them together again."""

import json
import re
import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from gateway import tokens
from gateway.assemble.tenant import Tenant
from gateway.assemble.tracing import has_turn_off_the_record
from gateway.digest import digest
from gateway.language.secrets import without_api_keys
from gateway.runtime.auth import Caller
from gateway.runtime.flow import HiddenRound
from gateway.state.database import decode, encode
from gateway.state.request_texts import HeldTexts, RequestTexts
from gateway.state.trace import Trace
from gateway.state.traces import Traces
from gateway.wire import ADAPTERS
from gateway.wire.adapter import Adapter
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.rawjson import PrefixCache, as_array, as_object, dump, members
from gateway.wire.request import Usage

MAX_STRING = 100_000
"""A longer string loses its middle."""
MAX_NEW = 2_000_000
"""No more than about this many characters are stored for one request."""
NOT_KEPT = "[not kept]"
NO_ROOM = object()

_VALUE_COST = 50
# Cleaning reads this far past a cut, so that a key which spans the cut is still recognised.
_MARGIN = 200
_DATA_URL = re.compile(r"(data:[\w.+/-]{0,100}(?:;[\w=-]{1,40}){0,3};base64,)[A-Za-z0-9+/=_-]{16,}")
_BASE64 = re.compile(r"[A-Za-z0-9+/=_\r\n-]{16,}")
_BINARY_FIELDS = frozenset(("data", "file_data", "result", "signature", "thought_signature", "encrypted_content"))
_LONG_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}=*")

_MISSING_TURN = dump({"role": "user", "content": NOT_KEPT})

_BLOCK = 32
_ID_LENGTH = 20
_MAX_KNOWN = 10_000
_MAX_HEADER = 300
_OWN_HEADERS = ("x-gateway-listener", "x-gateway-recall")


@dataclass(frozen=True, slots=True)
class StoredBody:
    options: str
    """Names an object with all of the body's small fields, such as the model."""
    fields: dict[str, str] = field(default_factory=dict)
    """Names the system prompt and the tools, by their keys in the body."""
    blocks: tuple[str, ...] = ()
    """Names lists of the ids of the earlier turns, which every later request of the conversation shares."""
    turns: tuple[str, ...] | None = None
    """Names the turns after those. It is None if the body has no list of turns."""


@dataclass(frozen=True, slots=True)
class StoredRound:
    """Describes a hidden round: what the model called, and what the gateway answered."""

    turns: tuple[str, ...]
    tokens_input: int = 0
    tokens_output: int = 0


@dataclass(frozen=True, slots=True)
class StoredRequest:
    received: StoredBody
    sent: StoredBody | None = None
    """Is None if the gateway refused the request."""
    rounds: tuple[StoredRound, ...] = ()
    provider: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    """Holds the few headers that affect assembly, which are needed to try the request again."""


class Cleaner:
    """Cleans the new parts of one request, until `MAX_NEW` is spent."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self._room = MAX_NEW
        self._lost_tokens = 0
        self._gaps: dict[str, int] = {}
        """Gives the number of characters that each long text lost, by the text's end."""

    def clean(self, raw: bytes) -> object:
        """Returns a JSON value as it may be stored, or `NO_ROOM`. One that lost text comes with the tokens of that."""
        self._lost_tokens = 0
        if self._room > 0:
            with suppress(_NoRoomError):
                value = self._value(json.loads(raw), "")
                return {"shortened copy": value, "tokens not kept": self._lost_tokens} if self._lost_tokens else value
        return NO_ROOM

    def text(self, text: str) -> str:
        """Returns a text without API keys, the request's own among them."""
        if ";base64," in text:
            text = _DATA_URL.sub(lambda found: found[1] + _left_out(found[0]), text)
        kept = self._shortened(text) if len(text) > MAX_STRING // 2 else self._without_keys(text)
        if kept != text:
            self._lost_tokens += tokens.count(text) - tokens.count(kept)
        return kept

    def _shortened(self, text: str) -> str:
        """Cuts out the middle. With snippets before it, a text loses the same words, or they would seem to be cut."""
        half, excess = MAX_STRING // 2, max(0, len(text) - MAX_STRING)
        gap = self._gaps.setdefault(text[-half:], excess)
        if abs(gap - excess) > half // 2 or gap > len(text) - half:
            gap = excess
        if not gap:
            return self._without_keys(text)
        head, tail = self._without_keys(text[: _MARGIN - half - gap]), self._without_keys(text[-half - _MARGIN :])
        return f"{head[:-_MARGIN]}\n[about {gap:,} characters not kept]\n{tail[_MARGIN:]}"

    def _without_keys(self, text: str) -> str:
        return without_api_keys(_LONG_BASE64.sub(lambda found: _left_out(found[0]), text), self._keys)

    def _value(self, value: object, name: str) -> object:
        self._room -= _VALUE_COST + (min(len(value), MAX_STRING) if isinstance(value, str) else 0)
        if self._room < 0:
            raise _NoRoomError
        if isinstance(value, dict):
            return {self.text(key): self._value(child, key) for key, child in value.items()}
        if isinstance(value, list):
            return [self._value(child, name) for child in value]
        if not isinstance(value, str):
            return value
        if name in _BINARY_FIELDS and _BASE64.fullmatch(value):
            return _left_out(value)
        return self.text(value)


def copy_in(stored: str) -> tuple[bytes, int]:
    """Returns the JSON value that `Cleaner.clean` kept, and the tokens that it lost."""
    match json.loads(stored):
        case {"shortened copy": value, "tokens not kept": int(lost)}:
            return dump(value), lost
        case value:
            return dump(value), 0


class _NoRoomError(Exception):
    pass


def _left_out(data: str) -> str:
    return f"[{len(data) * 3 // 4:,} bytes not kept]"


@dataclass(frozen=True, slots=True)
class Bodies:
    """Holds a request's bodies as they were, less what was never stored or has been deleted since."""

    adapter: Adapter
    stored: StoredRequest
    received: bytes
    sent: bytes | None
    rounds: Sequence[Sequence[bytes]]
    """Holds the turns of each hidden round."""
    missing: int
    """Counts the parts that are not kept."""
    lost_tokens: Mapping[bytes, int]
    """Says how many more tokens a part had than its copy has, by the copy."""


def load_bodies(traces: Traces, trace: Trace) -> Bodies | None:
    """Returns the bodies of a traced request, or None if they are not kept."""
    texts = traces.texts(on_disk=trace.texts_in == "disk")
    record = texts.get([trace.bodies]).get(trace.bodies) if trace.bodies else None
    if record is None:
        return None
    stored, loader = decode(record, StoredRequest), _Loader(texts, ADAPTERS[trace.api])
    received = loader.body(stored.received)
    sent = loader.body(stored.sent) if stored.sent else None
    rounds = [loader.turns(each.turns) for each in stored.rounds]
    return Bodies(ADAPTERS[trace.api], stored, received, sent, rounds, len(loader.missing), loader.lost_tokens)


class _Loader:
    def __init__(self, texts: RequestTexts | HeldTexts, adapter: Adapter) -> None:
        self._texts, self._adapter = texts, adapter
        self._loaded: dict[str, bytes] = {}
        self.missing: set[str] = set()
        self.lost_tokens: dict[bytes, int] = {}

    def body(self, stored: StoredBody) -> bytes:
        self._load([stored.options, *stored.fields.values(), *stored.blocks])
        fields = members(self._loaded.get(stored.options, b"{}"))
        for name, key in stored.fields.items():
            fields[name] = self._loaded.get(key, b"[]" if name == "tools" else dump(NOT_KEPT))
        if stored.turns is not None:
            earlier = (key for block in stored.blocks for key in json.loads(self._loaded.get(block, dump([block]))))
            fields[self._adapter.turns_field] = as_array(self.turns([*earlier, *stored.turns]))
        return as_object(fields)

    def turns(self, ids: Sequence[str]) -> list[bytes]:
        self._load(ids)
        return [self._loaded.get(key, _MISSING_TURN) for key in ids]

    def _load(self, ids: Iterable[str]) -> None:
        wanted = set(ids) - self._loaded.keys()
        found = self._texts.get(list(wanted))
        for key, text in found.items():
            self._loaded[key], lost = copy_in(text)
            if lost:
                self.lost_tokens[self._loaded[key]] = lost
        self.missing |= wanted - found.keys()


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

    def __init__(self) -> None:
        self._known: dict[str, _Known] = {}
        self._turn_ids: PrefixCache[str] = PrefixCache()

    def save(
        self, tenant: Tenant, exchanges: Mapping[str, Exchange], to_store: Callable[[object], object]
    ) -> dict[str, str]:
        """Stores the exchanges, filtered by `to_store`. Returns `Trace.bodies` for each that is kept, by trace id."""
        wanted = {name: each for name, each in exchanges.items() if not has_turn_off_the_record(each.profiled)}
        if not wanted:
            return {}
        for _ in range(2):
            known = self._known.pop(tenant.row_key, None)  # so that a failure leaves nothing known
            if known is None or known.expires < time.time() or len(known.ids) > _MAX_KNOWN:
                self._known = {key: other for key, other in self._known.items() if other.expires > time.time()}
                known = _fresh(tenant)
            batch = _Batch(known, self._turn_ids)
            ids = {name: batch.request(each) for name, each in wanted.items()}
            if batch.write(_texts_of(tenant), to_store):
                self._known[tenant.row_key] = known
                return ids
        return {}


def _texts_of(tenant: Tenant) -> RequestTexts | HeldTexts:
    return tenant.traces.texts(on_disk=tenant.settings.traces.on_disk)


def _fresh(tenant: Tenant) -> _Known:
    # Texts in use are renewed 24 times within the retention period, and at least once an hour.
    known = _Known(time.time() + 3600 * min(1, tenant.settings.traces.max_days))
    _texts_of(tenant).add({known.witness: "null"}, time.time())
    tenant.erased.catch_up()  # for a purge that ended just before the witness was stored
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
        adapter = ADAPTERS[request.api]
        self._cleaner = Cleaner(caller.secrets(request.model))
        received = self._body(adapter, request.fields)
        sent = None
        if exchange.sent is request.raw:
            sent = received
        elif exchange.sent is not None:
            sent = self._body(adapter, members(exchange.sent))
        rounds = []
        for each in exchange.rounds:
            usage = each.usage or Usage(0, 0)
            rounds.append(StoredRound(self._ids(each.turns), usage.input, usage.output))
        profile = exchange.profiled.client.profile
        names = (name.lower() for name in (*_OWN_HEADERS, *profile.user_headers, *profile.shared_headers))
        headers = {n: self._cleaner.text(caller.headers[n])[:_MAX_HEADER] for n in names if n in caller.headers}
        provider = caller.provider.name if caller.provider else ""
        return self._record(StoredRequest(received, sent, tuple(rounds), provider, headers))

    def _body(self, adapter: Adapter, fields: Mapping[str, bytes]) -> StoredBody:
        small = dict(fields)
        large = {name: small.pop(name) for name in (adapter.system_field, "tools") if name and name in small}
        array = small.pop(adapter.turns_field) if small.get(adapter.turns_field, b"").startswith(b"[") else None
        options = self._id(as_object(small))
        named = {name: self._id(value) for name, value in large.items()}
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

    def write(self, texts: RequestTexts | HeldTexts, to_store: Callable[[object], object]) -> bool:
        """Stores the batch. Returns False, having stored nothing, if texts have been deleted since they were known."""
        stored = texts.renew(list(self._parts), time.time())
        new = {}
        for key, (raw, cleaner) in self._parts.items():
            if key not in stored and (value := cleaner.clean(raw)) is not NO_ROOM:
                new[key] = json.dumps(to_store(value), separators=(",", ":"))
        return texts.add(new | self._records, time.time(), if_kept=self._known.witness)
