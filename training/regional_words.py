"""Lists the words that OpenCC changes between Taiwan and the mainland, and writes them to gateway/data.

python -m training.regional_words

Search folds text to Simplified Chinese first, and OpenCC would have to convert it back to recognise these words. That
converter holds 44 MB in every process, so its answers are listed here once.
"""

import re
import subprocess
import tempfile
import textwrap
from pathlib import Path

import opencc

from gateway.language.terms import HAN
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


def is_implied(word, pairs):
    """Returns whether the shorter words inside a word give the same result, whatever text follows it."""
    others = sorted(pairs.keys() - {word}, key=len, reverse=True)
    result, rest = "", word
    while rest:
        if rest != word and any(other.startswith(rest) and other != rest for other in others):
            return False
        piece = next((other for other in others if rest.startswith(other)), rest[0])
        result += pairs[piece] if piece in others else piece
        rest = rest.removeprefix(piece)
    return result == pairs[word]


def main():
    simplify, for_taiwan, for_mainland = (opencc.OpenCC(name).convert for name in ("t2s", "s2tw", "tw2sp"))
    words = {simplify(word) for dictionary in DICTIONARIES for word in words_in(dictionary)}
    # Search looks a word up within one run of characters, so a name with a dot in it could never match.
    pairs = {word: for_mainland(for_taiwan(word)) for word in sorted(words) if re.fullmatch(f"[{HAN}]+", word)}
    changed = [word for word, common in pairs.items() if common != word]
    kept = {word: common for word, common in pairs.items() if any(each in word for each in changed)}
    for word in sorted(kept, key=len, reverse=True):
        if is_implied(word, kept):
            del kept[word]
    listing = " ".join(f"{word}={common}" for word, common in kept.items())
    lines = textwrap.fill(listing, 70, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    (DATA / "regional.yaml").write_text(f"{HEADER}taiwan: >-\n{lines}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
