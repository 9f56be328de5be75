"""Chooses and builds what is forwarded before the first turn: the system prompt and the tools."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from gateway import tokens
from gateway.assemble import on_demand
from gateway.assemble.context import RequestContext
from gateway.assemble.draft import Draft
from gateway.assemble.hooks import HookRun, run_hooks
from gateway.assemble.light_prompt import RULES_NAME, kept_sections, light_files
from gateway.assemble.prompt_cache import light_pays
from gateway.cache import SizedLRU
from gateway.errors import WorkspaceError
from gateway.hook_api import BootstrapContext, BootstrapFile, Kind, MemoryView
from gateway.ledger.records import Bootstrap
from gateway.memory.core.condense import Condenser
from gateway.memory.index.ranking import rank
from gateway.memory.tools import RECORDING_TOOL, TOOLS
from gateway.state.trace import Part
from gateway.wire.edits import DropReasoning, Splice
from gateway.wire.embedded import MEMORY
from gateway.wire.rawjson import dump
from gateway.wire.request import Request, Tool

_HOOK_RESULTS = 10
_READING_TOOLS = frozenset(tool.name for tool in TOOLS if not tool.writes)
_WHOLE_TOOLS = {tool.name: Tool(tool.name, tool.description, tool.parameters) for tool in TOOLS}
_SHORT_TOOLS = {tool.name: Tool(tool.name, tool.description, tool.usual_parameters) for tool in TOOLS}

# Equal system prompts share one object, so later lookups compare by identity instead of by content.
_instructions: SizedLRU[tuple[object, ...], tuple[str, ...]] = SizedLRU()


def choose_bootstrap(draft: Draft) -> None:
    """Keeps the conversation's bootstrap where it must or may, and otherwise builds a light or a full one."""
    if kept := _kept_bootstrap(draft):
        draft.bootstrap, draft.reason = kept
        return
    draft.reason = "a task" if draft.verdict.kind == "task" else _against_light(draft)
    if not draft.reason:
        _build_light(draft)
        pays, draft.reason = light_pays(draft)
        if pays:
            return
    _build_full(draft)


def free_bound_prefix(draft: Draft) -> None:
    """Builds a full bootstrap for a conversation whose prefix had to stay as it was, once its reasoning is dropped."""
    if draft.bootstrap.untouchable and (draft.is_reasoning_refused or draft.folding.drops_reasoning):
        _build_full(draft)
        draft.reason = "the reasoning that bound the prefix is dropped"


def drop_light_reasoning(draft: Draft) -> None:
    """Leaves out reasoning that was signed on a light turn, since the full bootstrap makes its signature invalid."""
    leaves_light = draft.earlier and draft.earlier.bootstrap.light and not draft.bootstrap.light
    if leaves_light and (signed := draft.context.signed_positions):
        draft.edits += map(DropReasoning, signed)
        draft.notes.append("the light turn's reasoning is left out, as it is bound to the light prefix")


def as_it_came(request: Request, reason: str) -> Bootstrap:
    """Returns the bootstrap that leaves the client's system prompt and tools alone."""
    prompt = Part("system prompt", request.opening_tokens, request.opening_tokens, reason)
    return Bootstrap(parts=(prompt, Part("tools", request.tool_tokens, request.tool_tokens)))


def _kept_bootstrap(draft: Draft) -> tuple[Bootstrap, str] | None:
    """Returns the bootstrap and the reason for it, if no new one is to be built."""
    context, earlier = draft.context, draft.earlier
    request = context.profiled.request
    if request.inherits_prefix:
        reason = "the provider keeps the system prompt and tools of the first request"
        own = as_it_came(request, reason)
        if earlier:  # there is nothing to write, but the tools and the core are the same
            return replace(earlier.bootstrap, instructions=None, parts=own.parts), reason
        return own, reason
    is_signed = bool(context.signed_positions)
    is_untouchable = earlier.bootstrap.untouchable if earlier else is_signed
    if is_untouchable:
        reason = "first met with signed reasoning in it, so its prefix stays as it is"
        return replace(as_it_came(request, reason), untouchable=True), reason
    if earlier is None or earlier.bootstrap.light or context.match.fresh_start:
        return None
    if is_signed and earlier.entry.client == context.profiled.client.digest:
        return earlier.bootstrap, "signed reasoning binds the prefix"
    if not (context.is_human_turn or draft.is_core_outdated) and earlier.entry.head == context.head:
        return earlier.bootstrap, "as on the turn before"
    return None


def _against_light(draft: Draft) -> str:
    """Returns why a casual turn cannot have the light bootstrap, or an empty string."""
    context, earlier = draft.context, draft.earlier
    profiled, request = context.profiled, context.profiled.request
    layout = profiled.client.profile.light
    has_calls = any(turn.calls or turn.results for turn in request.turns)
    has_hidden_calls = draft.hidden_round or (earlier and earlier.edits_of(Splice))
    has_reasoning = request.thinking or context.signed_positions
    needs_tools = layout and any(pattern.search(profiled.client.own_text) for pattern in layout.unless)
    obstacles = (
        (not context.settings.bootstrap.casual_light, "bootstrap.casual_light is off"),
        (not context.texts, "there are no bootstrap files"),
        (context.access.source == "none", "a group chat or sub-agent"),
        (request.tool_forced, "a tool is forced"),
        (has_calls or has_hidden_calls, "the history holds tool calls"),
        (earlier and earlier.has_folds, "folded history needs the tool that restores it"),
        (has_reasoning, "signed reasoning would bind the conversation to the light prefix"),
        (request.continues, "the provider holds the earlier turns"),
        (_is_prompt_kept(context), "the provider would keep the light prompt for later turns"),
        (needs_tools, "the client's prompt needs its tools for any reply"),
    )
    return next((reason for stands, reason in obstacles if stands), "")


def _is_prompt_kept(context: RequestContext) -> bool:
    """Returns whether the provider would keep this system prompt for turns that do not send it again."""
    request, embedded = context.profiled.request, context.profiled.client.embedded
    return bool(request.fixes_prefix or (request.stored and embedded and embedded.slot))


def _loads_on_demand(context: RequestContext) -> bool:
    """Returns whether anything may be left out for a turn to get later, which takes a budget."""
    settings = context.settings
    return settings.preset != "cautious" and min(settings.lean.budget_tokens, settings.search.budget_tokens) > 0


def _build_full(draft: Draft) -> None:
    """Runs every file through the hooks. They see MEMORY.md as it was when this conversation first replaced it."""
    context, settings = draft.context, draft.context.settings
    frozen = draft.earlier.bootstrap.frozen if draft.earlier else None
    core = draft.fixed_core
    if core and draft.earlier:
        rules = draft.earlier.bootstrap.rules  # a later rule arrives with a turn instead
    else:
        core = context.selection.core
        rules = tuple(rule.text for rule in draft.rules)
    tools = offered_tools(context)
    came = context.files()
    given = [replace(file, content=frozen) if frozen and file.name == MEMORY else file for file in came]
    memory = _content(given, MEMORY)
    condenser = Condenser(core, memory or "")
    searchable = context.searches or not _READING_TOOLS.isdisjoint(tools)
    files, draft.hook_runs = _hooked(context, given, draft.verdict.kind, condenser, searchable=searchable)
    left_out = len(core.left_out) + core.others_left_out
    if memory == _content(files, MEMORY):
        files = [replace(file, content=_content(came, MEMORY) or "") if file.name == MEMORY else file for file in files]
        # No hook placed the core. If there are no files at all, the provider stores MEMORY.md from an earlier turn.
        missing, left_out = condenser.missing_from(tuple(file.content for file in files) if came else (core.text,))
        files += _rules_files(missing)
        memory = None
    shrinks = _loads_on_demand(context)
    named = [file for file in files if shrinks and on_demand.is_named(file.name, settings.lean.files)]
    shelved = tuple((file.name, file.content) for file in named)
    for file in named:
        file.content = on_demand.shrunk_file(file.name, file.content)
    # Where the provider keeps the first prompt, later requests no longer hold the entries to search.
    catalogues = context.profiled.client.profile.catalogues if shrinks and not _is_prompt_kept(context) else ()
    instructions = _written(
        context, files, ("names", catalogues), partial(on_demand.shrunk_catalogues, catalogues=catalogues)
    )
    if memory or MEMORY in context.texts:
        frozen = memory or None
    bootstrap = Bootstrap(
        instructions,
        tools=tools,
        frozen=frozen,
        rules=rules,
        lean=bool(catalogues or shelved),
        shelved=shelved,
        core=core,
        left_out=left_out,
    )
    draft.bootstrap = _with_parts(bootstrap, context, came, files, draft.hook_runs)


def _build_light(draft: Draft) -> None:
    """Builds the small-talk prompt from IDENTITY.md, USER.md and the standing rules.

    A client with a profile also loses its tools and most of its own prompt.
    """
    context, client = draft.context, draft.context.profiled.client
    came, rules = context.files(), context.selection.light
    given = [file for file in light_files(came) if file.name in context.texts] + _rules_files(rules.text)
    files, draft.hook_runs = _hooked(context, given, "casual", Condenser(rules.core), searchable=True)
    sections = client.profile.light.sections if client.profile.light and client.embedded else None
    cut = str if sections is None else partial(kept_sections, wanted=sections)
    instructions = _written(context, files, ("light", repr(sections)), cut)
    bootstrap = Bootstrap(instructions, light=True, without_tools=sections is not None, left_out=rules.left_out)
    if draft.earlier:
        before = draft.earlier.bootstrap
        bootstrap = replace(bootstrap, frozen=before.frozen, rules=before.rules, core=before.core)
    draft.bootstrap = _with_parts(bootstrap, context, came, files, draft.hook_runs)


def _content(files: Sequence[BootstrapFile], name: str) -> str | None:
    return next((file.content for file in files if file.name == name), None)


def _rules_files(content: str) -> list[BootstrapFile]:
    """Wraps the rules in a file without a path, so that an agent does not try to edit it."""
    return [BootstrapFile(RULES_NAME, "", content)] if content else []


def offered_tools(context: RequestContext) -> tuple[str, ...]:
    """Returns the memory tools for this request, by the mode and by what the client brings."""
    memory, request = context.settings.memory, context.profiled.request
    if memory.mode == "static_control" or not context.corpora or (memory.mode == "auto" and not request.tool_names):
        return ()
    left_out = {*request.tool_names, *(entry.name for entry in on_demand.listed_by(context.profiled.client))}
    if memory.mode == "auto":
        left_out |= _READING_TOOLS
    if context.leaves_recording_to_agent:
        left_out.add(RECORDING_TOOL)
    may_write = memory.record and context.access.source == "workspace"
    names = tuple(tool.name for tool in TOOLS if tool.name not in left_out and (may_write or not tool.writes))
    return names[: request.tool_room]


def tool_definitions(names: Collection[str]) -> Mapping[str, Tool]:
    """Returns the memory tools by name. Only a model that gets the reading tools too is shown rare arguments."""
    return _SHORT_TOOLS if _READING_TOOLS.isdisjoint(names) else _WHOLE_TOOLS


def _hooked(
    context: RequestContext, files: list[BootstrapFile], kind: Kind, condenser: Condenser, *, searchable: bool
) -> tuple[list[BootstrapFile], tuple[HookRun, ...]]:
    if not (context.profiled.client.embedded or context.access.adds_files):
        return files, ()

    def search(query: str) -> list[str]:
        return [hit.chunk.text for each in context.corpora for hit in rank(each, query, context.now, _HOOK_RESULTS)]

    def read(path: str) -> str | None:
        try:
            return context.workspace.read(path) if context.workspace else None
        except WorkspaceError:
            return context.texts.get(path)

    memory = MemoryView(searchable and bool(context.corpora), condenser.listed(), search, read, condenser)
    hook_context = BootstrapContext(files, context.profiled.prompt, kind, context.profiled.request.model, memory=memory)
    return run_hooks(context.tenant.hooks, hook_context)


def _written(
    context: RequestContext, files: Sequence[BootstrapFile], how: tuple[str, object], cut: Callable[[str], str]
) -> tuple[str, ...] | None:
    """Returns the system prompt with `files` in it and `cut` applied to the client's own text.

    `how` identifies `cut` in the cache key. Returns None if nothing changes.
    """
    request, client = context.profiled.request, context.profiled.client
    pairs = tuple((file.path or file.name, file.content) for file in files)

    def write() -> tuple[str, ...]:
        texts = list(request.instructions)
        if embedded := client.embedded:
            marks = client.profile.marks
            texts = [cut(text) if any(mark.search(text) for mark in marks) else text for text in texts]
            texts[embedded.slot] = cut(embedded.before) + embedded.written(pairs, cut) + cut(embedded.after)
        elif pairs:
            added = (f"## {path}\n{content}" for path, content in pairs)
            texts[request.open_slot] = "\n\n".join(filter(None, (texts[request.open_slot], *added)))
        return tuple(texts)

    size = 4 * (sum(map(len, request.instructions)) + sum(len(content) for _, content in pairs))
    key = (request.instructions, request.open_slot, context.tenant.config_digest, pairs, how)
    written = _instructions.fetch(key, size, write)
    return None if written == request.instructions else written


def _with_parts(
    bootstrap: Bootstrap,
    context: RequestContext,
    came: Sequence[BootstrapFile],
    files: Sequence[BootstrapFile],
    runs: Sequence[HookRun],
) -> Bootstrap:
    request, is_added = context.profiled.request, context.access.adds_files
    parts = []
    for name in dict.fromkeys(file.name for file in (*came, *files)):
        before = sum(tokens.count(file.content) for file in came if file.name == name)
        after = sum(tokens.count(file.content) for file in files if file.name == name)
        hooks = [run.name for run in runs if _content(run.before, name) != _content(run.after, name)]
        reasons = [f"from the workspace ({before:,} tokens whole)"] if is_added and before else []
        reasons += [f"hook {hook}" for hook in hooks] or [_why(bootstrap, before, after)]
        parts.append(Part(name, 0 if is_added else before, after, "; ".join(filter(None, reasons))))
    before = request.opening_tokens - sum(part.before for part in parts)
    after = sum(map(tokens.count, bootstrap.instructions or request.instructions)) - sum(part.after for part in parts)
    is_cut = bootstrap.without_tools or (bootstrap.lean and context.profiled.client.profile.catalogues)
    own = Part("client's prompt", before, after, _why(bootstrap, before, after) if is_cut else "")
    tools = map(tool_definitions(bootstrap.tools).__getitem__, bootstrap.tools)
    added = sum(tokens.count(dump([tool.name, tool.description, tool.parameters]).decode()) for tool in tools)
    size = 0 if bootstrap.without_tools else request.tool_tokens + added
    reason = ""
    if added:
        reason = "memory tools added"
    elif size < request.tool_tokens:
        reason = "left out on a light turn"
    return replace(bootstrap, parts=(own, Part("tools", request.tool_tokens, size, reason), *parts))


def _why(bootstrap: Bootstrap, before: int, after: int) -> str:
    if before == after:
        return ""
    if not before:
        return "needed on every turn"
    if bootstrap.light:
        return "trimmed on a light turn" if after else "left out on a light turn"
    return "loaded on demand"
