"""What would be sent for a prompt or a pasted request. Nothing is sent, and nothing is kept."""

import json

from starlette.responses import Response

from gateway.errors import RequestError
from gateway.resources import BUNDLED
from gateway.server.inspector.requests import sources_of
from gateway.server.inspector.visit import Visit
from gateway.server.preview import preview


def blank(visit: Visit) -> Response:
    is_request = visit.asked("as") == "request"
    text = (BUNDLED / "config/request.json").read_text(encoding="utf-8") if is_request else ""
    return visit.page("playground", is_request=is_request, text=text, model="", trace=None, problem="")


def tried(visit: Visit) -> Response:
    is_request, text, model = visit.asked("as") == "request", visit.form.get("text", ""), visit.form.get("model", "")
    plain = {"model": model.strip() or "playground", "messages": [{"role": "user", "content": text}]}
    typed = {"is_request": is_request, "text": text, "model": model}
    try:
        if not text.strip():
            raise RequestError(400, "Type something first.")
        shown = preview(visit.visitor, (text if is_request else json.dumps(plain)).encode())
    except RequestError as error:
        return visit.page("playground", error.status, trace=None, problem=str(error), **typed)
    forwarding = shown.forwarding
    return visit.page(
        "playground",
        problem="",
        trace=shown.trace,
        diffs=shown.diffs,
        sources=sources_of(visit, shown.trace),
        added_tokens=forwarding.situation.added_tokens,
        injected=forwarding.plan.injection.text,
        instructions="\n\n".join(forwarding.adapter.read(forwarding.body).instructions),
        body=forwarding.body.decode(),
        **typed,
    )
