"""Formats the console log, with one line for each request, as text or JSON."""

import datetime as dt
import json
import logging
import sys
import time

from gateway.cache import SizedLRU

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 30
_said: SizedLRU[str, float] = SizedLRU()


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # A model's name or a note may hold line breaks and terminal escapes.
        message = record.message if record.message.isprintable() else "".join(map(_visible, record.message))
        level = f"{record.levelname} " if record.levelno > logging.INFO else ""
        return f"{self.formatTime(record, '%H:%M:%S')} {level}{message}"


def _visible(character: str) -> str:
    return character if character.isprintable() else ascii(character)[1:-1]


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        return json.dumps(line | ({"exception": self.formatException(record.exc_info)} if record.exc_info else {}))


def _is_wanted(record: logging.LogRecord) -> bool:
    """Filters out uvicorn's complaint about an unfinished reply, which is deliberate and logged with the request."""
    return not str(record.msg).startswith("ASGI callable returned without")


def configure_logging(style: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Json() if style == "json" else _Text())
    handler.addFilter(_is_wanted)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("gateway").setLevel(logging.INFO)


def warn_now_and_then(topic: str, message: str) -> None:
    """Logs a warning at a limited rate, for problems that would otherwise be logged on every request."""
    last = _said.get(topic)
    if last is None or time.monotonic() - last > _REPEAT_SECONDS:
        _said.put(topic, time.monotonic(), len(topic))
        log.warning("%s", message)


def degraded(what: str, why: str) -> None:
    warn_now_and_then(what, f"Degraded: {what}. Requests are still answered. {why}")
