"""Gathers a request's context: who may see what, what the ledger knows, and what tokens cost."""

import datetime as dt
from random import Random

from gateway.assemble.access import Access, decide_access
from gateway.assemble.context import RequestContext, RequestOptions, TenantContext
from gateway.assemble.cost.lifetime import with_learned_lifetime
from gateway.assemble.cost.prices import prices_for
from gateway.digest import digest
from gateway.errors import RequestError
from gateway.ledger.lookup import Ledger
from gateway.ledger.records import Conversation, LedgerMatch
from gateway.settings.upstream import Destination
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.recognition import recognised


def requester_of(profiled: ProfiledRequest, key: str) -> str:
    """Returns a digest of the API, key and end user. Conversations are never shared between requesters."""
    return digest(profiled.request.api, key, *profiled.users)


def prepare(
    profiled: ProfiledRequest,
    tenant: TenantContext,
    ledger: Ledger | None,
    destination: Destination,
    *,
    requester: str = "",
    options: RequestOptions = RequestOptions(),  # noqa: B008 - frozen
    now: dt.datetime,
    random: Random,
) -> RequestContext:
    """Builds the request's context. Without a `ledger`, the request is treated as a new conversation."""
    files = tenant.workspace.bootstrap_files() if tenant.workspace else None
    if files is not None:
        profiled = recognised(profiled, files)
    access = decide_access(profiled, files, tenant.owner, tenant.settings)
    match = ledger.find(profiled, requester, access.source, access.person, now.timestamp()) if ledger else LedgerMatch()
    if match.provider_stored and match.parent:
        access = _continued(access, profiled, match.parent, is_shadow=tenant.settings.server.shadow)
    model = profiled.request.model
    prices = with_learned_lifetime(
        prices_for(destination, model, profiled.request.raw), destination, model, tenant.cache_hits
    )
    return RequestContext(profiled, tenant, access, match, prices, options, now, random)


def _continued(access: Access, profiled: ProfiledRequest, held: Conversation, *, is_shadow: bool) -> Access:
    """Returns the access of a request that continues turns which the provider holds."""
    if access.is_guest and held.entry.source == "workspace" and not is_shadow:
        # What the provider holds cannot be taken back.
        message = f"The stored conversation holds the owner's memory, and {access.reason}. Send the whole conversation."
        raise RequestError(400, message)
    if access.is_guest or profiled.is_shared:
        return access
    if held.entry.source == "none" and access.source == "workspace" and not profiled.audience.has_author:
        return Access("none", "as earlier in this conversation")
    return access if profiled.client.embedded or profiled.client.name else access.continuing(held)
