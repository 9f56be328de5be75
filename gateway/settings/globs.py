"""Checks and matches the globs that name files. They are written as in .gitignore, and case does not count."""

import re
from collections.abc import Iterable
from typing import Annotated

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator

# What .gitignore's rules would accept, and then never match as it was meant.
_MISTAKES = {
    r"^\s*$": "is empty",
    r"^(?:[/~]|[A-Za-z]:)|(?:^|/)\.\.(?:/|$)": "must be a path inside the workspace, such as memory/drafts/**",
    r"\\(?![][*?!#])": "must have / between its folders",
    r"(?<!\\)\[[^]]*$": "has a [ that is not closed",
    r"\{.*,.*\}": "has a list in braces. Give one glob for each name",
    r"^#": r"would be a comment. Write \# for a name that starts with #",
}


class Globs:
    def __init__(self, globs: Iterable[str]) -> None:
        self._spec = GitIgnoreSpec.from_lines(glob.lower() for glob in globs)

    def match(self, path: str) -> bool:
        return self._spec.match_file(path.lower())


def _checked(written: str) -> str:
    glob = written.strip().removeprefix("./")
    for pattern, mistake in _MISTAKES.items():
        if re.search(pattern, glob):
            raise ValueError(f"the glob {written!r} {mistake}")
    try:
        globs = Globs([glob])
    except (ValueError, re.error) as error:
        raise ValueError(f"the glob {written!r} is not valid. Write it as in .gitignore") from error
    if globs.match("MEMORY.md"):
        raise ValueError(f"the glob {written!r} matches MEMORY.md, which cannot be left out. Name a folder in it")
    return glob


Glob = Annotated[str, AfterValidator(_checked)]
