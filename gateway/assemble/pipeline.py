"""Assembly. It reads its situation and changes nothing, so serving, explaining and benchmarks all share it."""

from dataclasses import replace

from gateway import tokens
from gateway.assemble.bootstrap import as_it_came
from gateway.assemble.choose import choose_bootstrap, judge_prompt, signed_positions
from gateway.assemble.classify import Verdict
from gateway.assemble.cost import warmth
from gateway.assemble.history import bootstrap_id
from gateway.assemble.inject import Injection, already_held, inject, search
from gateway.assemble.plan import Plan
from gateway.assemble.search_pass import Found
from gateway.assemble.situation import Situation
from gateway.assemble.thread import Bootstrap, Entry, Thread, extended
from gateway.wire.embedded import MEMORY


def assemble(situation: Situation) -> Plan:
    verdict = judge_prompt(situation)
    if retry := _repeatable(situation, verdict):
        warm = warmth(situation, retry.bootstrap, retry.entry.bootstrap, is_retry=True)
        found = Found(reason="as on the first try")
        return Plan(
            retry, verdict, "a retry gets the same bytes", warm, injection=Injection(found=found), is_retry=True
        )
    built, reason = choose_bootstrap(situation, verdict)
    if obstacle := _against_injection(situation):
        injection = Injection(found=Found(reason=obstacle))
    else:
        injection = inject(situation, verdict.kind, built.bootstrap)
    thread = _thread(situation, built.bootstrap, injection)
    warm = warmth(situation, built.bootstrap, thread.entry.bootstrap, is_retry=False)
    return Plan(thread, verdict, reason, warm, built.hook_runs, injection, notes=_notes(situation, thread))


def replay_only(situation: Situation) -> Plan:
    """For when assembly has failed: the request as it came, with the edits already made to its conversation."""
    parent, reason = situation.known.parent, "assembly failed"
    bootstrap = as_it_came(situation.view.request, reason)
    if parent and not parent.bootstrap.light and parent.entry.client == situation.view.client.digest:
        bootstrap = parent.bootstrap if signed_positions(situation) or not situation.is_human_turn else bootstrap
    return Plan(_thread(situation, bootstrap, Injection()), Verdict("task", reason), reason)


def untouched(situation: Situation, reason: str) -> Plan:
    """For a request that is none of the gateway's business. Its situation must know of no earlier turn."""
    return Plan(
        _thread(situation, as_it_came(situation.view.request, reason), Injection()), Verdict("task", reason), reason
    )


def without_reasoning(situation: Situation, plan: Plan) -> Plan:
    """The plan with all earlier reasoning left out, now and on later turns, for an upstream that has refused it."""
    view, known = situation.view, situation.known
    replies = tuple(position for position in range(len(view.chain)) if view.turn(position).role == "assistant")
    entry = replace(
        plan.thread.entry, id=_new_id(situation), unsigned=replies, created=situation.now.timestamp() + 1e-3
    )
    return replace(plan, thread=extended(known.parent, entry, plan.thread.bootstrap), is_retry=False)


def _against_injection(situation: Situation) -> str:
    human = situation.view.human
    if human is None or not situation.is_human_turn:
        return "a tool-result turn gets no new search" if situation.view.in_tool_loop else "no new human turn"
    if any(position > human for position in signed_positions(situation)):
        return "signed reasoning follows the human's turn"
    return ""


def _repeatable(situation: Situation, verdict: Verdict) -> Thread | None:
    """A recent first try of this very request, as long as what it showed of memory is still true and still the best."""
    retry, parent = situation.known.retry, situation.known.parent
    if not retry or retry.entry.inputs != situation.inputs or retry.entry.parent != (parent and parent.entry.id):
        return None
    entry = retry.entry
    if not entry.is_human or entry.memory == _memory_state(situation):
        return retry
    stands = all(any(corpus.holds(key) for corpus in situation.corpora) for key in (*entry.snippets, *entry.recalled))
    if not (stands and entry.rules == _rule_keys(situation) and _file_stands(situation, retry)):
        return None
    held = already_held(situation, retry.bootstrap).union(entry.rules)
    best = search(situation, verdict.kind, held, situation.settings.search.budget_tokens).snippets
    return retry if not best or max(best, key=lambda snippet: snippet.score).chunk.key in entry.snippets else None


def _file_stands(situation: Situation, retry: Thread) -> bool:
    """Whether MEMORY.md, as the first try's system prompt shows it, needs no correction."""
    if not situation.access.adds_files or retry.bootstrap.light:
        return True
    current = situation.texts.get(MEMORY, "").strip()
    if retry.bootstrap.frozen is None:
        return any(current in text for text in retry.bootstrap.instructions or ("",))
    return set(retry.bootstrap.frozen.splitlines()) <= set(current.splitlines())


def _memory_state(situation: Situation) -> str:
    """Versions are counted within one process, so they prove nothing about an entry of another."""
    return ":".join([situation.means.process, *(str(corpus.version) for corpus in situation.corpora)])


def _rule_keys(situation: Situation) -> tuple[str, ...]:
    return tuple(rule.key for rule in situation.rules)


def _new_id(situation: Situation) -> str:
    # In order of time, which keeps the database's index compact.
    return f"{int(situation.now.timestamp() * 1000):012x}{situation.random.getrandbits(64):016x}"


def _thread(situation: Situation, bootstrap: Bootstrap, injection: Injection) -> Thread:
    view, known, parent = situation.view, situation.known, situation.known.parent
    splice = known.answer.splice if known.answer and view.turn(known.length).role == "assistant" else None
    hidden = sum(map(tokens.count, (*splice.said[:-1], *splice.owed))) if splice else 0
    injected = tokens.count(injection.text) + hidden
    replayed = parent.injected if parent and not view.request.continues else 0
    # Reasoning from a light turn is bound to the light prefix, and is refused under any other.
    left_light = parent is not None and parent.bootstrap.light and not bootstrap.light
    entry_id, is_human = _new_id(situation), situation.is_human_turn
    entry = Entry(
        id=entry_id,
        conversation=parent.entry.conversation if parent else entry_id,
        parent=parent.entry.id if parent else None,
        created=situation.now.timestamp(),
        length=len(view.chain),
        bootstrap=bootstrap_id(bootstrap),
        client=view.client.digest,
        head=situation.head,
        inputs=situation.inputs,
        tokens_before=view.request.tokens,
        tokens_after=bootstrap.tokens + sum(turn.tokens for turn in view.request.turns) + replayed + injected,
        source=situation.access.source,
        adds_files=situation.access.adds_files,
        is_human=is_human,
        memory=_memory_state(situation) if is_human else "",
        rules=_rule_keys(situation) if is_human else (),
        preface=injection.text,
        at=view.human or 0,
        snippets=tuple(snippet.chunk.key for snippet in injection.found.snippets),
        recalled=tuple(chunk.key for chunk in injection.recall.chunks) if injection.recall else (),
        loaded=tuple(chunk.key for chunk in injection.loaded),
        recall_block=injection.recall.block if injection.recall else "",
        injected=injected,
        splice=(known.length, splice) if splice else None,
        unsigned=tuple(signed_positions(situation)) if left_light else (),
        fresh_start=known.fresh_start,
    )
    return extended(parent, entry, bootstrap)


def _notes(situation: Situation, thread: Thread) -> tuple[str, ...]:
    """Every way in which this request does not simply extend the one before."""
    parent, notes = situation.known.parent, []
    if parent and parent.bootstrap.light != thread.bootstrap.light:
        notes.append("the prefix changes from " + ("light to full" if parent.bootstrap.light else "full to light"))
    elif parent and parent.bootstrap.instructions != thread.bootstrap.instructions and not situation.known.fresh_start:
        cause = "the client or workspace" if parent.entry.head != situation.head else "a hook, a setting or MEMORY.md"
        notes.append(f"the prefix changes: {cause} changed the system prompt")
    if thread.entry.unsigned:
        notes.append("the light turn's reasoning is left out, as it is bound to the light prefix")
    return tuple(notes)
