"""The code blocks of docs/recipes.md, so that what is tested is what users copy."""

from pathlib import Path

from markdown_it import MarkdownIt

PAGE = Path(__file__).parents[2] / "docs/recipes.md"
ADDRESS = "http://127.0.0.1:8787"


def recipe(heading, language, url=ADDRESS):
    """The first block in `language` under `heading`, for a gateway at `url`."""
    section = PAGE.read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    block = next(token for token in MarkdownIt().parse(section) if token.info == language)
    return block.content.replace(ADDRESS, url)
