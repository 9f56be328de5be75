"""Checks that real requests of nanobot and Hermes shrink, and keep their rules and the line that was asked for.

python -m benchmarks.agents CAPTURES [--model NAME|none]

CAPTURES holds `nanobot-task.json` and `hermes-task.json`. Each is sent with no workspace, and with the agent's own.
"""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.billing.meter import running
from gateway import tokens
from gateway.memory.core.selection import select
from gateway.runtime.auth import Caller
from gateway.runtime.config import LoadedConfig
from gateway.runtime.flow import Flow
from gateway.runtime.rewrite import rewrite_request
from gateway.state.locations import DEFAULT_TENANT
from gateway.wire import ADAPTERS
from gateway.wire.embedded import MEMORY

MEMORY_FILES = {"nanobot": "memory/MEMORY.md", "hermes": "MEMORY.md"}
ASKED_FOR = "Frau Yilmaz"
RULES = (
    "Short answers, no preamble",
    "use bullet lists there",
    "24h clock, metric",
    "No em dashes",
    "语气要恭敬",
    "without showing the draft first",
    "Ask before spending more than",
    "`trash` > `rm`",
    "Quiet hours",
    "Don't mention Jonas's divorce",
    "spawn a subagent",
    "He wants pushback",
    "Always cite sources",
    "but not merge",
    "别主动提",
    "calendar unless they are about work",
)
MIN_SAVED = 0.25
"""The share of the memory's tokens that the request must lose, with its snippets counted."""


def forwarded(config: LoadedConfig, raw: bytes) -> Flow:
    """Returns the request as it is forwarded once the embeddings are ready."""
    caller = Caller(config, config.tenants[DEFAULT_TENANT], {})
    context = rewrite_request(caller, ADAPTERS["chat"], raw, dry=True).context
    config.registry.wait()
    select(context.memory_text, context.corpora, context.settings.bootstrap, patience=None)
    return rewrite_request(caller, ADAPTERS["chat"], raw, dry=True)


def passes(label: str, made: Flow) -> bool:
    entry, sent = made.plan.conversation.entry, json.dumps(json.loads(made.body), ensure_ascii=False)
    saved = (entry.tokens_before - entry.tokens_after) / tokens.count(made.context.texts[MEMORY])
    lacking = [text for text in (ASKED_FOR, *RULES) if text not in sent]
    print(
        f"{label}: {entry.tokens_before:,} tokens become {entry.tokens_after:,}, saving {saved:.0%} of the memory; "
        f"from {made.context.access.reason}; missing: {', '.join(lacking) or 'nothing'}"
    )
    return saved >= MIN_SAVED and not lacking and not made.warnings


def main() -> bool:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--model", default="auto")
    given = parser.parse_args()
    settings = {"search": {"meaning": given.model != "none", "model": given.model}, "recall": {"enabled": False}}
    results = []
    for agent, path in MEMORY_FILES.items():
        raw = (given.captures / f"{agent}-task.json").read_bytes()
        with running(settings, {}) as config:
            results.append(passes(agent, made := forwarded(config, raw)))
        with running(settings, {path: made.context.texts[MEMORY]}) as config:
            results.append(passes(f"{agent} with a workspace", forwarded(config, raw)))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
