"""Runs one target under libFuzzer: `python -m fuzz.worker NAME FOLDER CPU_SECONDS [libFuzzer's flags]`."""

import logging
import signal
import sys
import time
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["gateway"]):
    from fuzz import exports, memory, replay, setup, wire  # noqa: F401 - they register the targets
from fuzz.target import TARGETS, reshaped

# This is CPU time, which a busy machine does not inflate. No input is over a few kilobytes.
SLOWEST_SECONDS = 5


def main(name, folder, seconds, *flags):
    target, corpus = TARGETS[name], Path(folder, "corpus")
    words = target.words()
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
        target.check(seed)  # whatever is loaded on first use must not count as a slow input
    end = time.process_time() + float(seconds)

    def check(data):
        if (began := time.process_time()) > end:
            signal.raise_signal(signal.SIGUSR1)  # libFuzzer prints its figures, and exits cleanly
        try:
            target.check(data)
            assert time.process_time() - began < SLOWEST_SECONDS, "this input takes too long"
        except BaseException:
            Path(folder, "failed").write_bytes(data)  # atheris may die before libFuzzer has saved it
            raise

    def mutate(data, most, seed):
        random = Random(seed)
        if target.is_json and random.random() < 0.8 and (changed := reshaped(data, words, random)):
            return changed[:most]
        if random.random() < 0.3:
            at, space = random.randint(0, len(data)), random.choice((b"", b" "))
            return (data[:at] + space + random.choice(words) + space + data[at:])[:most]
        return atheris.Mutate(data, most)

    logging.disable()
    atheris.Setup([name, str(corpus), f"-artifact_prefix={folder}/", *flags], check, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
