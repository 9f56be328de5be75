"""Renders the audit page, which shows the lines of memory that every task carries."""

from itertools import groupby

from starlette.responses import Response

from gateway.runtime.audit import audit
from gateway.server.inspector.page_request import PageRequest
from gateway.state.locations import is_operators

_PAGE_SIZE = 500


def page(page_request: PageRequest) -> Response:
    # Only the operator may see the settings file's path.
    found = audit(
        page_request.caller, page_request.runtime.launch.config if is_operators(page_request.tenant.name) else None
    )
    show, skip = page_request.asked("show"), page_request.skip
    rows = [row for row in found.rows if show in ("", row.status)]
    shown = groupby(rows[skip : skip + _PAGE_SIZE], key=lambda row: (row.path, row.headings))
    sections = [(path, headings, list(section)) for (path, headings), section in shown]
    return page_request.page(
        "audit", audit=found, groups=sections, show=show, skip=skip, size=_PAGE_SIZE, total=len(rows)
    )
