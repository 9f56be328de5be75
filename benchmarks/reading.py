"""Prepares a blind reading: conversations whose last message depends on something that has been folded.

python -m benchmarks.reading check                   fails unless each case's evidence is in view or can be restored
python -m benchmarks.reading write DIR               DIR/folded/N.txt as the model gets it, and DIR/whole/N.txt
python -m benchmarks.reading restore N ARGUMENTS     the real result of calling context_restore, with arguments in JSON

One model answers from the folded files, and may call `restore`. Another answers from the whole ones. A third compares
both with each case's `expected`. The cache is cold, so everything is folded that can be.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from gateway import tokens
from gateway.assemble.fold.stubs import STUB_ID
from tests import agent, rig
from tests.model import Model, Says

Json = dict[str, Any]

DATA = Path(__file__).parent / "data" / "reading"
CASES = yaml.safe_load((DATA / "cases.yaml").read_bytes())
ERRANDS = yaml.safe_load((DATA / "errands.yaml").read_bytes())
ERRAND_LINES = 90
ARGUMENTS = {"web_fetch": "url", "web_search": "query", "exec": "command", "read": "path"}


def filled(text: str, random: Random) -> str:
    """Replaces each `<kind count>` with that many lines of filler."""

    def line(kind: str) -> str:
        template = random.choice(ERRANDS["filler"][kind])
        chosen = re.sub(r"\w+(?:\|\w+)+", lambda choices: random.choice(choices[0].split("|")), template)
        return re.sub("%", lambda _: str(random.randrange(10, 60)), chosen)

    return re.sub(r"<(\w+) (\d+)>", lambda slot: "\n".join(line(slot[1]) for _ in range(int(slot[2]))), text)


def steps(case: Json, random: Random) -> Iterator[Json]:
    yield from case["start"]
    errands = ERRANDS["errands"][case["language"]]
    for question, tool, argument, kind, answer in random.sample(errands, len(errands)):
        yield {"user": question}
        yield {"call": [tool, {ARGUMENTS[tool]: argument}], "result": f"<{kind} {ERRAND_LINES}>"}
        yield {"says": answer}
    yield {"user": case["last"]}


def request(number: int) -> Json:
    """Returns the last request of a case, counted from 1, as its client would send it."""
    random = Random(number)
    turns = []
    for index, step in enumerate(steps(CASES[number - 1], random)):
        if "user" in step:
            turns.append(agent.message("chat", "user", filled(step["user"], random)))
        elif "says" in step:
            turns.append(agent.message("chat", "assistant", filled(step["says"], random)))
        else:
            name, arguments = step["call"]
            call, result = agent.tool_round("chat", f"call_{index}", filled(step["result"], random), name)
            arguments = {key: filled(value, random) for key, value in arguments.items()}
            call["tool_calls"][0]["function"]["arguments"] = json.dumps(arguments, ensure_ascii=False)
            turns += [call, result]
    return agent.body("chat", turns, agent.system_prompt(agent.sample_files()), tools=agent.tool_list("chat"))


def as_text(body: Json) -> str:
    """Lays a request out for reading: its tools, and then each turn under its role."""
    parts = [f"=== tool definition\n{json.dumps(tool['function'], ensure_ascii=False)}" for tool in body["tools"]]
    for turn in body["messages"]:
        content = turn.get("content") or ""
        if isinstance(content, list):
            content = "\n".join(block["text"] for block in content)
        calls = [f"{call['function']['name']}({call['function']['arguments']})" for call in turn.get("tool_calls", [])]
        parts.append("\n".join([f"=== {turn['role']}", content, *calls]))
    return "\n\n".join(parts) + "\n"


@contextmanager
def serving() -> Iterator[rig.Gateway]:
    """Runs a gateway with default folding, before a provider that has no cache."""
    model = Model()
    prices = {"read": 1, "write": 1}
    try:
        with TemporaryDirectory() as scratch:
            config = Path(scratch, "gateway.yaml")
            rig.write_settings(config, {"upstream": {"url": model.url, "prices": prices}})
            with rig.in_thread(model, config, {"state": Path(scratch, "state")}) as gateway:
                yield gateway
    finally:
        model.close()


def restored(gateway: rig.Gateway, number: int, arguments: Json) -> str:
    gateway.model.will(Says("", calls=(("context_restore", arguments),)))
    return str(gateway.send(request(number)).body["messages"][-1]["content"])


def check(gateway: rig.Gateway) -> bool:
    places = []
    for number, case in enumerate(CASES, 1):
        whole = as_text(request(number))
        sent = as_text(gateway.send(request(number)).body)
        folds = dict.fromkeys(STUB_ID.findall(sent))
        if not folds:
            place = "not folded"
        elif case["evidence"] in sent:
            place = "in view"
        elif any(case["evidence"] in restored(gateway, number, {"id": fold}) for fold in folds):
            place = "restored"
        else:
            place = "lost"
        places.append(place)
        print(f"{number:2} {case['kind']:10} {place:10} {tokens.count(sent):6} of {tokens.count(whole)} tokens")
    return set(places) <= {"in view", "restored"}


def write(gateway: rig.Gateway, folder: Path) -> None:
    for number in range(1, len(CASES) + 1):
        for name, body in (("whole", request(number)), ("folded", gateway.send(request(number)).body)):
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / f"{number}.txt").write_text(as_text(body), encoding="utf-8")


def main() -> bool:
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("check")
    commands.add_parser("write").add_argument("folder", type=Path)
    restore = commands.add_parser("restore")
    restore.add_argument("number", type=int, choices=range(1, len(CASES) + 1))
    restore.add_argument("arguments", type=json.loads)
    given = parser.parse_args()
    with serving() as gateway:
        if given.command == "check":
            return check(gateway)
        if given.command == "write":
            write(gateway, given.folder)
        else:
            print(restored(gateway, given.number, given.arguments))
    return True


if __name__ == "__main__":
    sys.exit(not main())
