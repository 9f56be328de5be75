"""Targets for the editing of agents' config files."""

from contextlib import suppress

from fuzz.target import target, text_in
from gateway.setup.editing import Change, ListItem, apply, revert
from gateway.setup.formats import DOTENV, JSON5, YAML, FormatError

SEEDS = (
    "// c\n{a: {url: 'x', /* y */ list: [1,],},}",
    "a: &b\n  url: x # c\n  list:\n  - k: |\n      v\nc: *b\n",
    "export a='x' # c\nb=y",
)


@target(SEEDS, "setup/editing/*.py")
def agent_configs(data):
    """A change is either refused with a reason, or made and taken back with no value lost."""
    text = text_in(data)
    for form in (JSON5, YAML, DOTENV):
        for change in (
            Change(("a",), "new"),
            Change(("a", "url"), "new"),
            Change(("a", "list", ListItem("new")), "new"),
        ):
            with suppress(FormatError):
                if isinstance(before := form.load(text), dict):
                    edited, applied = apply(form, text, change)
                    assert not applied or repr(form.load(revert(form, edited, applied))) == repr(before)
