"""The three APIs as one view, and edits to that view as bytes."""

from gateway.wire.adapter import Adapter
from gateway.wire.chat import Chat
from gateway.wire.messages import Messages
from gateway.wire.responses import Responses

CHAT, RESPONSES, MESSAGES = Chat(), Responses(), Messages()
ADAPTERS: dict[str, Adapter] = {adapter.name: adapter for adapter in (CHAT, RESPONSES, MESSAGES)}
