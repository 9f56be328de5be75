"""Measures how many core lines the judge keeps, and how much reference it sends too, on held-out files.

python -m benchmarks.core [FOLDER]   labelled files, as docs/architecture.md describes; by default the held-out half
"""

import sys
from collections import Counter
from pathlib import Path

from gateway import tokens
from gateway.language.terms import chinese_share
from gateway.memory.index.classifier import MODELS
from gateway.memory.index.encoder import Encoder
from gateway.memory.index.judge import judge
from gateway.memory.index.kind import is_standing, kind_of, with_kinds
from training.encoders import load_encoder
from training.labelled import DATA, LabelledFile, read_files

MIN_KEPT = 0.9
MAX_SHARE = 0.6
# Of the reference tokens, with the model and without it.
MAX_SENT = {True: 0.2, False: 0.3}


def count(files: list[LabelledFile], encoder: Encoder | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    for file in files:
        for chunk, kind, verdict in zip(with_kinds(file.chunks), file.kinds, judge(file.chunks, encoder), strict=True):
            size, sent = tokens.count(chunk.text), is_standing(chunk) or verdict.kind != "reference"
            counts.update({"tokens": size, "tokens sent": size * sent})
            if kind == "reference":
                counts.update({"reference": size, "reference sent": size * sent})
            else:
                counts.update({"core": 1, "kept": int(sent), "right kind": int(kind_of(chunk) == kind)})
    return counts


def report(title: str, files: list[LabelledFile], encoder: Encoder | None) -> bool:
    counts = count(files, encoder)
    kept, sent = counts["kept"] / counts["core"], counts["reference sent"] / counts["reference"]
    share = counts["tokens sent"] / counts["tokens"]
    print(
        f"{title}: kept {counts['kept']} of {counts['core']} core lines ({kept:.1%}), "
        f"{counts['right kind'] / counts['kept']:.0%} as the right kind; sent {sent:.1%} of reference tokens, "
        f"and {share:.0%} of all (the labels send {1 - counts['reference'] / counts['tokens']:.0%})"
    )
    return kept >= MIN_KEPT and share <= MAX_SHARE and sent <= MAX_SENT[encoder is not None]


def language(file: LabelledFile) -> str:
    return "Chinese" if chinese_share(" ".join(chunk.text for chunk in file.chunks)) > 0.2 else "English"


def main(folder: str | Path = DATA / "held_out") -> bool:
    tokens.load_vocabulary()
    files = read_files(Path(folder))
    encoders = {f"{name} model": load_encoder(name) for name in MODELS} | {"no model": None}
    results = [
        report(f"{spoken}, {name}", [file for file in files if language(file) == spoken], encoder)
        for spoken in sorted(set(map(language, files)))
        for name, encoder in encoders.items()
        if spoken == "English" or encoder is None or encoder.reads_chinese
    ]
    return bool(results) and all(results)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
