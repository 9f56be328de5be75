"""Handles the memories that are ticked in a list, and erasing for good."""

from dataclasses import replace
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from gateway.digest import digest
from gateway.errors import RequestError
from gateway.memory.forget.changes import stored
from gateway.memory.forget.purge import Purge
from gateway.server.inspector.page_request import PageRequest

_TICKED = "select:"


def act(page_request: PageRequest) -> Response:
    """Changes all of the ticked memories or none, and returns to the same page of the list."""
    store, action = page_request.memory.store, page_request.form.get("action")
    keys = [name.removeprefix(_TICKED) for name in page_request.form if name.startswith(_TICKED)]
    ids = list(dict.fromkeys(key.partition("@")[0] for key in keys))
    if not ids:
        return page_request.done("memories", "nothing")
    match action:
        case "pin" | "unpin":
            with store.lock():
                store.replace(*(replace(memory, pinned=action == "pin") for memory in stored(store, ids)))
            return page_request.done("memories", f"{action}ned")
        case "forget":
            _require_unpinned(page_request, ids)
            page_request.forgetting.forget_all(ids, page_request.now)
            return page_request.done("memories", "forgotten", undo=" ".join(ids))
        case "restore":
            for key in reversed(keys):  # the list is newest first, and the newest version of a memory should stay
                page_request.forgetting.restore(key, page_request.now)
            return page_request.done("memories", "restored")
        case "erase":
            query = urlencode({"ids": " ".join(ids), "back": page_request.back})
            return RedirectResponse(f"{page_request.home}erase?{query}", 303)
        case _:
            raise RequestError(400, "The form does not say what to do with the selection.")


def confirm_erasing(page_request: PageRequest, status: int = 200) -> Response:
    """Shows what would be erased. It changes nothing."""
    ids = _ids(page_request)
    plan = replace(page_request.forgetting, dry_run=True).purge(*ids)
    kept = {memory.id: memory for memory in page_request.memory.store.all()}
    return page_request.page("erase", status, ids=ids, plan=plan, version=_version(plan), kept=kept)


def erase(page_request: PageRequest) -> Response:
    """Erases what the confirmation showed. If that has changed since, it asks again."""
    ids, forgetting = _ids(page_request), page_request.forgetting
    if _version(replace(forgetting, dry_run=True).purge(*ids)) != page_request.form.get("version"):
        return confirm_erasing(page_request, 409)
    plan = forgetting.purge(*ids)
    page_request.memory.workspace.refresh()
    return page_request.page("erased", plan=plan)


def _ids(page_request: PageRequest) -> list[str]:
    ids = page_request.form.get("ids", page_request.asked("ids")).split()
    if not ids:
        raise RequestError(400, "No memory is named. Choose Erase on a memory's page, or for a selection.")
    _require_unpinned(page_request, ids)
    return ids


def _require_unpinned(page_request: PageRequest, ids: list[str]) -> None:
    if pinned := [memory for memory in page_request.memory.store.all() if memory.pinned and memory.id in ids]:
        others = f", like {len(pinned) - 1} more" if len(pinned) > 1 else ""
        raise RequestError(409, f"“{pinned[0].text[:100]}” is pinned{others}. Nothing was changed: unpin first.")


def _version(plan: Purge) -> str:
    return digest(*sorted(part for id, text in plan.texts.items() for part in (id, text)))
