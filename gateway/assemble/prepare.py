"""Gathering a request's situation: who may see what, what the ledger knows, and what tokens cost."""

import datetime as dt
from random import Random

from gateway.assemble.access import judge
from gateway.assemble.history import History
from gateway.assemble.prices import prices_for
from gateway.assemble.situation import Means, Situation, Wishes
from gateway.assemble.thread import Known
from gateway.digest import digest
from gateway.settings.upstream import Destination
from gateway.wire.view import View


def requester_of(view: View, key: str) -> str:
    """Conversations are never shared between APIs, keys or end users."""
    return digest(view.request.api, key, *view.users)


def prepare(
    view: View,
    means: Means,
    history: History | None,
    destination: Destination,
    *,
    requester: str = "",
    wishes: Wishes = Wishes(),  # noqa: B008 - frozen
    now: dt.datetime,
    random: Random,
) -> Situation:
    """Without a `history`, the request is taken for the first that the gateway sees."""
    access = judge(view, means.workspace.bootstrap_files() if means.workspace else None, means.owner)
    known = history.find(view, requester, access, now.timestamp()) if history else Known()
    if known.held and known.parent and not (view.client.embedded or view.client.name or view.is_shared):
        access = access.continuing(known.parent)
    prices = prices_for(destination, view.request.model, view.request.raw)
    return Situation(view, means, access, known, prices, wishes, now, random)
