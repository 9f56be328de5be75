"""A tenant as the server has it, for the commands that do what the server does."""

from collections.abc import Iterator
from contextlib import contextmanager

from gateway.cli._site import Site
from gateway.server.edition import load_edition
from gateway.server.gate import Visitor


@contextmanager
def visiting(site: Site) -> Iterator[Visitor]:
    """The tenant's workspace is not yet loaded."""
    edition = load_edition(site.settings, site.database, only=site.name)
    try:
        yield Visitor(edition, edition.tenants[site.name], {})
    finally:
        edition.close()
