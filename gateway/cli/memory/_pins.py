"""Tells the user when a pinned memory is not sent."""

from contextlib import closing

from gateway.cli._context import CommandContext
from gateway.memory.core.selection import selection_of
from gateway.memory.index.registry import CorpusRegistry

LEFT_OUT = "It is left out of the core, which is full. Raise bootstrap.core_tokens, or unpin another."


def pins_left_out(context: CommandContext) -> frozenset[str]:
    """Returns their ids. Which pins fit does not depend on the embedding model, so none is loaded."""
    with closing(CorpusRegistry(context.settings.search.model_copy(update={"meaning": False}), None)) as library:
        workspace = library.workspace(context.workspace(), context.row_key, extras=False)
        workspace.load()
    return selection_of(workspace, context.settings.bootstrap).ids_left_out
