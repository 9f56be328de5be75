"""A request as a provider's prompt cache compares it."""

import json

from tests.agent import CARRIER


def _bare(node):
    if isinstance(node, list):
        return [_bare(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "role" in node and isinstance(node.get("content"), str):
        node = node | {"content": [{"type": "text", "text": node["content"]}]}
    return {key: _bare(value) for key, value in node.items() if key != "cache_control"}


def prefix(body):
    """Tools, system prompt and turns, without cache markers or the client's carriers."""
    turns = body.get("messages") or body.get("input")
    parts = [body.get("tools"), body.get("system") or body.get("instructions"), *turns]
    return [text for part in parts if json.dumps(CARRIER) not in (text := json.dumps(_bare(part), sort_keys=True))]


def extends(later, earlier):
    return prefix(later)[: len(prefix(earlier))] == prefix(earlier)
