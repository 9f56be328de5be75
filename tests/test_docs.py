"""The manual's links lead somewhere, and so do the pages that the code names."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
READMES = sorted(ROOT.glob("README*.md"))
MANUAL = sorted(ROOT.glob("docs/*.md"))
MENTION = re.compile(r"\bdocs/[a-z-]+\.md(?:#[\w-]+)?")


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """The page's headings, spelled as GitHub spells their anchors."""
    found = set()
    tokens = parse(page)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = tokens[index + 1].content.lower()
            found.add(re.sub(r"[^\w -]", "", title).replace(" ", "-"))
    return found


def links(page):
    """The page's links and images that stay within the repository."""
    found = []
    for token in parse(page):
        for child in token.children or []:
            target = child.attrs.get("href") or child.attrs.get("src")
            if target and not urlsplit(target).scheme:
                found.append(unquote(target))
    return found


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not target.exists():
        return False
    return not anchor or anchor in anchors(target)


@pytest.mark.parametrize("page", [*READMES, ROOT / "CHANGELOG.md", *MANUAL], ids=lambda page: page.name)
def test_every_link_and_anchor_exists(page):
    assert [link for link in links(page) if not leads_somewhere(link, page)] == []


@pytest.mark.parametrize("readme", READMES, ids=lambda page: page.name)
def test_each_readme_lists_every_page(readme):
    assert {f"docs/{page.name}" for page in MANUAL} <= set(links(readme))


def test_every_page_that_the_code_names_exists():
    mentions = set()
    for folder in "gateway", "config", "deploy", "hooks":
        for file in (ROOT / folder).rglob("*"):
            if file.is_file() and file.suffix not in {".pyc", ".npz"}:
                mentions.update(MENTION.findall(file.read_text(encoding="utf-8", errors="replace")))
    assert mentions
    assert [mention for mention in mentions if not leads_somewhere(mention, ROOT / "README.md")] == []
