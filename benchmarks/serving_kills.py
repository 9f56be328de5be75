"""Kills a serving gateway at random moments, and checks that each answered "remember" is recorded exactly once.

python -m benchmarks.serving_kills [KILLS]    200 by default; POSIX only
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import httpx

from gateway.memory.store import MemoryStore
from gateway.state.files import Folder
from tests import rig
from tests.agent import APIS, ROUTES, body
from tests.model import Model

CONNECTIONS = 8
LONGEST_LIFE = 0.6
"""A gateway is killed within this many seconds of its first answer."""
# Chat and Messages reach one of these before the end of the stream, and a client may stop reading there.
_LAST_EVENT = re.compile(r'"finish_reason": "stop"|message_stop|response\.completed')


def ask_until_killed(url, numbers, answered):
    """Sends requests over all three APIs, streamed and not, and notes each one whose reply the client saw end."""
    with suppress(httpx.TransportError), httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        for number in numbers:
            api, is_streamed = APIS[number % len(APIS)], number % 2 == 0
            request = body(api, f"Remember that crate C{number} holds the parts of batch B{number}.")
            with client.stream("POST", ROUTES[api], json=request | {"stream": is_streamed}) as reply:
                reply.raise_for_status()
                for line in reply.iter_lines():
                    if _LAST_EVENT.search(line) if is_streamed else json.loads(line):
                        answered.add(number)


def live_and_die(gateway, numbers, seconds):
    """Returns the numbers of the requests that were answered before the kill."""
    answered = set()
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        clients = [pool.submit(ask_until_killed, gateway.url, numbers, answered) for _ in range(CONNECTIONS)]
        try:
            rig.eventually(lambda: answered)
            time.sleep(seconds)
        finally:
            gateway.process.kill()
    for client in clients:
        client.result()
    return answered


def recorded_in(workspace):
    return Counter(int(re.search(r"C(\d+)", each.text)[1]) for each in MemoryStore(Folder(workspace)).all())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", type=int, nargs="?", default=200)
    kills, dice, numbers, model = parser.parse_args().kills, random.Random(1), count(), Model()
    answered, queued = set(), set()
    with tempfile.TemporaryDirectory() as scratch:
        workspace, config = Path(scratch, "workspace"), Path(scratch, "gateway.yaml")
        workspace.mkdir()
        rig.write_settings(config, {"forget": {"max_memories": 10_000_000}})
        flags = {"upstream": model.url, "workspace": workspace, "state": Path(scratch, "state")}
        for _ in range(kills):
            with rig.as_command(model, config, flags) as gateway:
                new = live_and_die(gateway, numbers, dice.uniform(0, LONGEST_LIFE))
            answered |= new
            queued |= new - recorded_in(workspace).keys()
            model.seen.clear()
        with rig.as_command(model, config, flags):
            rig.eventually(lambda: not any(Path(scratch).glob("state/waiting/*.turns/*.jsonl")), 600)
        recorded = recorded_in(workspace)
    lost, twice = answered - recorded.keys(), [number for number, times in recorded.items() if times > 1]
    print("| Kills | Answered | Only in the queue at the kill | Lost | Recorded twice |\n|---|---|---|---|---|")
    print(f"| {kills} | {len(answered):,} | {len(queued):,} | {len(lost)} | {len(twice)} |")
    return 1 if lost or twice else 0


if __name__ == "__main__":
    sys.exit(main())
