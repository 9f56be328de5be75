"""Puts a stored request's bodies together again."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gateway.runtime.bodies.cleaning import NOT_KEPT
from gateway.runtime.bodies.records import StoredBody, StoredRequest
from gateway.state.codec import decode
from gateway.state.request_texts import HeldTexts, RequestTexts
from gateway.state.trace import Trace
from gateway.state.traces import Traces
from gateway.wire import ADAPTERS
from gateway.wire.adapter import Adapter
from gateway.wire.rawjson import as_array, as_object, dump, members

_MISSING_TURN = dump({"role": "user", "content": NOT_KEPT})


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


def load_bodies(traces: Traces, trace: Trace) -> Bodies | None:
    """Returns the bodies of a traced request, or None if they are not kept."""
    texts = traces.texts(on_disk=trace.texts_in == "disk")
    record = texts.get([trace.bodies]).get(trace.bodies) if trace.bodies else None
    if record is None:
        return None
    stored, loader = decode(record, StoredRequest), _Loader(texts, ADAPTERS[trace.api])
    received, sent = loader.body(stored.received), loader.body(stored.sent) if stored.sent else None
    rounds = [loader.turns(each.turns) for each in stored.rounds]
    return Bodies(ADAPTERS[trace.api], stored, received, sent, rounds, len(loader.missing))


class _Loader:
    def __init__(self, texts: RequestTexts | HeldTexts, adapter: Adapter) -> None:
        self._texts, self._adapter = texts, adapter
        self._loaded: dict[str, bytes] = {}
        self.missing: set[str] = set()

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
        self._loaded |= {key: dump(json.loads(text)) for key, text in found.items()}
        self.missing |= wanted - found.keys()
