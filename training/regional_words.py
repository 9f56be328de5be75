"""Lists the words that OpenCC changes between Taiwan and the mainland, and writes them to gateway/data.

python -m training.regional_words

Search folds text to Simplified Chinese first, and OpenCC would have to convert it back to recognise these words. That
converter holds 44 MB in every process, so its answers are listed here once.
"""

import subprocess
import tempfile
import textwrap
from pathlib import Path

import opencc

from gateway.resources import DATA

OPENCC = Path(opencc.__file__).parent / "clib"
DICTIONARIES = ("TWPhrasesRev", "TWVariantsRevPhrases", "TWVariantsRev")
HEADER = """\
# Written by `python -m training.regional_words`, from the dictionaries of OpenCC (Carbo Kuo and others; Apache-2.0).
# Each pair is a word of Taiwan's in Simplified characters, and the mainland's word. The longest match applies, so a
# word that is paired with itself protects a shorter one inside it.
"""


def words_in(dictionary):
    with tempfile.TemporaryDirectory() as folder:
        source, listing = OPENCC / f"share/opencc/{dictionary}.ocd2", Path(folder, "words.txt")
        command = [OPENCC / "bin/opencc_dict", "-i", source, "-o", listing, "-f", "ocd2", "-t", "text"]
        subprocess.run(command, check=True)
        return [line.partition("\t")[0] for line in listing.read_text(encoding="utf-8").splitlines()]


def main():
    simplify, for_taiwan, for_mainland = (opencc.OpenCC(name).convert for name in ("t2s", "s2tw", "tw2sp"))
    words = {simplify(word) for dictionary in DICTIONARIES for word in words_in(dictionary)}
    pairs = {word: for_mainland(for_taiwan(word)) for word in sorted(words) if min(word) > "\x7f"}
    changed = [word for word, common in pairs.items() if common != word]
    kept = [f"{word}={common}" for word, common in pairs.items() if any(each in word for each in changed)]
    lines = textwrap.fill(" ".join(kept), 70, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    (DATA / "regional.yaml").write_text(f"{HEADER}taiwan: >-\n{lines}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
