"""Reads a provider's own explanation out of an error reply."""

from gateway.wire.rawjson import dump
from gateway.wire.shapes import Json, number_of, object_of, text_of
from gateway.wire.sse import parse_object, read_values

MAX_ERROR_BYTES = 64 << 10
"""Only this much of an error's body is read."""
_NAMED_STATUSES = {
    "invalid_request_error": 400,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}


def error_in_reply(reply: Json) -> str:
    """Returns what the `error` of a reply says, or an empty string if it has none."""
    if not (error := reply.get("error")):
        return ""
    fields = object_of(error)
    message = text_of(fields.get("message")) or text_of(error) or dump(error).decode()
    # OpenRouter's message is only "Provider returned error", and the provider's own is beside it.
    detail = text_of(object_of(fields.get("metadata")).get("raw"))
    kind = text_of(fields.get("code")) or text_of(fields.get("type")) or text_of(fields.get("status"))
    return "\n".join(filter(None, (f"{message} ({kind})" if kind not in message else message, detail)))


def status_in_error(body: bytes) -> int:
    """Returns the status that an error sent with 200 stands for: the one that it names, or else 500."""
    error = object_of(parse_object(body).get("error"))
    for name in (error.get("code"), error.get("type")):
        status = number_of(name) or _NAMED_STATUSES.get(text_of(name), 0)
        if 400 <= status < 600:
            return status
    return 500


def error_in_body(body: bytes) -> str:
    """Returns what the body of an error status says. A body in no known shape is returned as it is."""
    body = body[:MAX_ERROR_BYTES].strip()
    # Gemini wraps its error in an array, and some servers send theirs as an event.
    values = (parse_object(body.removeprefix(b"[").removesuffix(b"]")), *read_values(body))
    return next(filter(None, map(error_in_reply, values)), "") or body.decode(errors="replace")
