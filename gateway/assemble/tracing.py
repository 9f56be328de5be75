"""Converts a plan to a trace. Its snippets and diffs are stored, so secrets are redacted from them."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from re import Pattern
from typing import Literal

from gateway import tokens
from gateway.assemble.context import RequestContext
from gateway.assemble.fold.outline import fold_traces
from gateway.assemble.hooks import HookRun
from gateway.assemble.injection import keys_in_view
from gateway.assemble.plan import Plan
from gateway.assemble.recall import Recall
from gateway.assemble.sizes import tokens_after
from gateway.cache import SizedLRU, cached
from gateway.digest import digest
from gateway.language.chunk import Chunk, without_marks
from gateway.language.secrets import is_off_the_record, redact, without_api_keys
from gateway.ledger.records import Bootstrap
from gateway.settings.server import TraceSettings
from gateway.state.trace import FileChange, HookTrace, Part, RecallTrace, SnippetTrace, Trace, text_digest
from gateway.wire.embedded import MEMORY
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Turn
from gateway.wire.senders import words_of

# `gateway doctor` looks for these in stored traces.
BY_CONTENT = "so its files were found by their content"
NOT_CONTINUING = "do not continue from one request to the next"

MAX_PROMPT_LENGTH = 2000
MAX_SNIPPET_LENGTH = 400
MAX_DIFF_LENGTH = 100_000
# Past this many lines, difflib's search for the shortest diff can take minutes.
_MAX_DIFF_LINES = 2000
# Redact a little past the cut, so that a secret which spans the cut is still recognised.
_MARGIN = 200
# A shorter line could be in the system prompt by chance.
_MIN_QUOTE = 12

_redacted = cached(redact)
_off_the_record: SizedLRU[str, bool] = SizedLRU()


def trace_of(
    context: RequestContext, plan: Plan, trace_id: str, settings: TraceSettings
) -> tuple[Trace, Mapping[str, str]]:
    """Returns the trace, without the fields that depend on the reply, and its diffs by id."""
    profiled, access, parent = context.profiled, context.access, context.match.parent
    entry, injection = plan.conversation.entry, plan.injection
    with_text = settings.text
    diffs: dict[str, str] = {}
    hooks = tuple(_hook(run, diffs, with_text=with_text) for run in plan.hook_runs)
    warnings = [access.reason] if access.is_warning else []
    warnings += _drift(context)
    warnings += [f"hook {hook.name} failed: {hook.error}" for hook in hooks if hook.error]
    folded = context.history_with(plan.conversation.edits).saved if plan.conversation.has_folds else 0
    folds = fold_traces(profiled, plan.folding.edits)
    trace = Trace(
        id=trace_id,
        created=context.now.timestamp(),
        api=profiled.request.api,
        model=profiled.request.model[:200],
        client=profiled.client.name,
        kind=plan.verdict.kind,
        kind_reason=plan.verdict.reason,
        bootstrap="light" if plan.conversation.bootstrap.light else "full",
        bootstrap_reason=plan.reason,
        memory=access.reason if access.source != "none" else f"none: {access.reason}",
        tokens_before=profiled.request.tokens,
        tokens_after=tokens_after(context, plan),
        exact=tokens.is_exact(),
        prompt=prompt_excerpt(profiled) if with_text else "",
        conversation=entry.conversation,
        parts=tuple(part for part in _parts(context, plan, folded) if part.before or part.after),
        hooks=hooks,
        search_reason=injection.found.reason,
        snippets=tuple(_snippet(each.chunk, each.score, with_text=with_text) for each in injection.found.snippets),
        near_misses=tuple(
            _snippet(miss.chunk, miss.score, with_text=with_text, fate=_fate(context, plan, miss.chunk))
            for miss in injection.found.near_misses
        ),
        recall=_recall(injection.recall, with_text=with_text) if injection.recall else None,
        notes=(*plan.notes, *_losses(plan.conversation.bootstrap), *_usage_note(plan)),
        warnings=(*warnings, *context.plain_request.warnings),
        files_found=len(profiled.client.embedded.files) if profiled.client.embedded else 0,
        files_suspected=not profiled.client.embedded and any(MEMORY in text for text in profiled.request.instructions),
        folds=tuple(replace(fold, number=profiled.chain[fold.turn] + 1) for fold in folds),
        fold_reason=plan.folding.reason,
        tokens_folded=max(0, folded),
        entry=entry.id,
        texts_in=texts_in(profiled, settings),
        resent=len(entry.snippets) if plan.is_retry else 0,
        channel="" if parent else _channel(profiled),
        follows_light=bool(parent and not parent.last_full and not plan.conversation.bootstrap.light),
    )
    return trace, diffs


def texts_in(profiled: ProfiledRequest, settings: TraceSettings) -> Literal["disk", "ram", "nowhere"]:
    """Returns where the texts of a request are kept."""
    if is_off_the_record(profiled.prompt):
        return "nowhere"
    return "disk" if settings.on_disk else "ram"


def prompt_excerpt(profiled: ProfiledRequest) -> str:
    """Returns the start of the prompt, as it was typed."""
    if is_off_the_record(profiled.prompt):
        return ""
    head = without_api_keys(profiled.prompt[: MAX_PROMPT_LENGTH + _MARGIN], ())
    return head if len(profiled.prompt) <= MAX_PROMPT_LENGTH else head[:MAX_PROMPT_LENGTH] + "…"


def has_turn_off_the_record(profiled: ProfiledRequest) -> bool:
    """Returns whether any of the user's turns is off the record. The client sends it again with each later one."""
    for turn, identity in zip(profiled.turns, profiled.identities, strict=True):
        if turn.role == "user" and _off_the_record.fetch(identity, 0, partial(_says_off_the_record, turn, profiled)):
            return True
    return False


def _says_off_the_record(turn: Turn, profiled: ProfiledRequest) -> bool:
    return is_off_the_record(words_of(turn, profiled.client.profile))


def _channel(profiled: ProfiledRequest) -> str:
    """Returns the channel that the client names in its prompt, or around the first or the newest message."""
    turns = profiled.request.turns
    texts = [profiled.client.own_text, *(text for turn in (*turns[-2:], *turns[:1]) for text in turn.texts)]
    for line in profiled.client.profile.channel_lines:
        for text in texts:
            if name := _named_in(line, text):
                return name
    return ""


@cached
def _named_in(line: Pattern[str], text: str) -> str:
    found = line.search(text)
    return found["name"] if found else ""


def _drift(context: RequestContext) -> Iterator[str]:
    """Says where the client no longer behaves as its profile describes, and what that costs."""
    client, request = context.profiled.client, context.profiled.request
    if client.drift and client.embedded:
        size = request.tool_tokens + tokens.count(client.own_text)
        cost = f"small talk is sent {size:,} tokens of the client's prompt and tools"
        if not client.profile.fold and context.settings.history.fold == "auto":
            cost += ", and old history is not folded"
        yield f"{client.drift}, {BY_CONTENT}: {cost}. Update the gateway, or add a profile under `clients`"
    if context.match.keeps_breaking:
        size = sum(turn.tokens for turn in request.turns)
        cost = f"each loses the snippets of the one before, and sends its history unfolded ({size:,} tokens)"
        cure = "Update the gateway, or list the text that the client moves under `carriers` in a profile"
        yield f"the conversations of {client.name or 'this client'} {NOT_CONTINUING}: {cost}. {cure}"


def _usage_note(plan: Plan) -> Iterator[str]:
    if plan.unreported_tokens:
        yield f"the context window is near, so the reported usage counts {plan.unreported_tokens} folded tokens"


def _losses(bootstrap: Bootstrap) -> Iterator[str]:
    if bootstrap.left_out and bootstrap.light:
        yield f"bootstrap.rules_tokens leaves {bootstrap.left_out} standing rule(s) out of this light turn"
    elif bootstrap.left_out:
        yield f"bootstrap.core_tokens leaves {bootstrap.left_out} line(s) out of the core; `gateway audit` lists them"


def _parts(context: RequestContext, plan: Plan, folded: int) -> Iterator[Part]:
    injection, bootstrap = plan.injection, plan.conversation.bootstrap
    yield from bootstrap.parts
    size = sum(turn.tokens for turn in context.profiled.request.turns)
    yield Part("turns", size, size - folded, "old history is folded" if folded else "")
    recall = injection.recall
    new = [
        Part("new standing rules", 0, tokens.count(injection.rules), "made since the conversation began"),
        Part("snippets", 0, tokens.count(injection.found.block), injection.found.reason),
        Part("on demand", 0, tokens.count(injection.on_demand), "entries that fit the prompt"),
        Part("folded lines", 0, tokens.count(injection.excerpts.block), "lines of folded history that fit the prompt"),
        Part("recall", 0, tokens.count(recall.block) if recall else 0, recall.reason if recall else ""),
    ]
    rest = tokens_after(context, plan) - bootstrap.tokens - (size - folded) - sum(part.after for part in new)
    if plan.conversation.injected > plan.conversation.entry.injected or not injection.text:
        yield Part("earlier injections", 0, max(0, rest), "replayed, so that the cache holds")
    yield from new


def _excerpt(text: str, length: int) -> str:
    head = text[: length + _MARGIN]
    safe = _redacted(head)
    return safe if len(safe) <= length and len(head) == len(text) else safe[:length] + "…"


def _snippet(chunk: Chunk, score: float, *, with_text: bool, fate: str = "") -> SnippetTrace:
    shown = _excerpt(chunk.text, MAX_SNIPPET_LENGTH) if with_text else ""
    return SnippetTrace(chunk.path, chunk.start, chunk.end, round(score, 4), shown, text_digest(chunk.text), fate)


def _fate(context: RequestContext, plan: Plan, chunk: Chunk) -> str:
    """Returns where the model sees a line that the search did not send, or else what kept it out."""
    found, bootstrap, search = plan.injection.found, plan.conversation.bootstrap, context.settings.search
    instructions = bootstrap.instructions or context.profiled.request.instructions
    lines = [line.strip(" \t>*+-") for line in without_marks(chunk.text).splitlines()]
    is_quoted = len(chunk.text) > _MIN_QUOTE and all(any(line in text for text in instructions) for line in lines)
    if chunk.key in plan.conversation.keys:
        return "turn"
    if is_quoted or chunk.text in bootstrap.rules or chunk.key in keys_in_view(context, bootstrap):
        return "prompt"
    if chunk.key not in found.offered:
        return "gate" if found.is_gated else "weak"
    cap = search.max_dated if chunk.date else search.max_undated
    alike = sum(bool(snippet.chunk.date) == bool(chunk.date) for snippet in found.snippets)
    return "cap" if cap is not None and alike >= cap else "budget"


def _recall(recall: Recall, *, with_text: bool) -> RecallTrace:
    snippets = tuple(_snippet(chunk, recall.score, with_text=with_text) for chunk in recall.chunks)
    return RecallTrace(recall.reason, recall.score, recall.chance, recall.roll, snippets)


def _hook(run: HookRun, diffs: dict[str, str], *, with_text: bool) -> HookTrace:
    before, after = ({file.name: file.content for file in files} for files in (run.before, run.after))
    changes = []
    for name in before | after:
        old, new = before.get(name, ""), after.get(name, "")
        if old != new:
            change = FileChange(name, tokens.count(old), tokens.count(new))
            if with_text:
                key, diffs[key] = _diff(old, new)
                change = replace(change, diff=key)
            changes.append(change)
    return HookTrace(run.name, tuple(changes), run.error and redact(run.error))


@cached
def _diff(old: str, new: str) -> tuple[str, str]:
    """Returns the id and the text of a unified diff."""
    before, after = (redact(text[:MAX_DIFF_LENGTH]).splitlines()[:_MAX_DIFF_LINES] for text in (old, new))
    text = "\n".join(list(difflib.unified_diff(before, after, lineterm="", n=2))[2:])
    return digest(text), text
