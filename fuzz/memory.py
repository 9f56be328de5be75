"""Targets for what people type: notes, prompts, settings, and the gateway's own files once they have been edited."""

import datetime as dt
import json
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fuzz.target import target, text_in
from gateway import tokens
from gateway.assemble.light_prompt import names_in, user_name
from gateway.assemble.search_pass import Query, search_pass
from gateway.errors import SettingsError, WorkspaceError
from gateway.language import dates as calendar
from gateway.language.chunk import Chunk, read_marks, without_marks
from gateway.language.markdown import chunk_markdown, parse_markdown, plain
from gateway.language.phrases import Phrases, fingerprint
from gateway.language.pleasantries import classify
from gateway.language.prompt import to_forget, to_remember
from gateway.language.secrets import redact, secrets_in
from gateway.language.sentences import cut, sentences
from gateway.language.terms import chinese_share, terms
from gateway.language.traits import traits_of
from gateway.memory.core.outline import index_of
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.kind import is_standing
from gateway.memory.index.lines import with_every_word
from gateway.memory.index.question import read_question
from gateway.memory.store import EmotionChange, Memory, StoredMemory, Thought, page
from gateway.memory.store.changes import locate, reference_to
from gateway.memory.store.journal import Step, read_step
from gateway.memory.store.page import chunk_memories
from gateway.memory.tools import TOOLS, MemoryTools
from gateway.memory.upkeep.details import details, missing
from gateway.memory.write.compose import read_thoughts
from gateway.memory.write.duplicates import claims
from gateway.memory.write.emotions import estimate
from gateway.memory.write.facts import lasting_facts
from gateway.memory.write.queue import last_turn
from gateway.memory.write.turn import CompletedTurn
from gateway.settings.load import load_settings
from gateway.settings.memory import BootstrapSettings, SearchSettings
from gateway.state.database import encode

NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)
PATH = "memory/gateway/2026-03-02.md"
BOOTSTRAP = BootstrapSettings()
NOTES = [
    "---\ntitle: a\n---\n# Home\n\n## 2026-03-01\n- The key is here.\n  - **Never** lend it.\n1. 用Redis做缓存\n",
    "Trips\n=====\n| Day | Place |\n|---|---|\n| 8 May 2023 | 臺北 |\n\n> Quoted\n\n```sh\nls\n```\n<!-- hidden -->\n",
    "- **Name:** Juniper (小松)\n- [x] ~~Done~~ [link](a.md)\n\nA paragraph. It has two sentences:\n\n    code\n",
]
PROMPTS = [
    "Good morning, Juniper! Thanks :)\fShall I send it?",
    "请记住：我女儿叫小雨，下周五过生日。谢谢啦～\f好的",
    "Remember that I moved to Leeds on 8 May 2023, and I'm so happy. My rent is £1,200.50. Can you draft a note?",
]
MEMORY = Memory(
    id="a1",
    time=NOW,
    text="Ann's <b> 鑰匙\nis here",
    pinned=True,
    people=("Ann", "小雨"),
    links=("b2",),
    happiness=-0.5,
    thoughts=(Thought("Why?", time=NOW),),
    emotion_changes=(EmotionChange("Ann", {"joy": 0.1}, {"joy": 0.6}, "news", NOW),),
)
ENTRY = page.render(MEMORY).source
CORPUS = Corpus("fuzz")
CORPUS.update({"MEMORY.md": chunk_markdown("MEMORY.md", NOTES[0])})


@target(NOTES, "language/markdown.py", "data/rules.yaml", "assemble/light_prompt.py")
def markdown(data):
    text = plain(text_in(data))
    chunks = chunk_markdown("memory/notes.md", text)
    for chunk in chunks:
        assert 1 <= chunk.start <= chunk.end <= text.count("\n") + 1
        is_standing(chunk)
    assert len(index_of(parse_markdown("MEMORY.md", text), (), 300, 2)) <= 300
    names_in(text)
    user_name(text)


@target(
    [
        "8 May 2023, last Tuesday, 3 weeks ago",
        "2023年5月8日 上个月 三天前 十二月三十一号",
        "2024-02-29: May 5th, 01/13/2024",
    ],
    "language/dates.py",
)
def dates(data):
    text = text_in(data)
    calendar.leading_date(text)
    for today in (None, NOW.date(), dt.date(2024, 2, 29)):
        calendar.find_date(text, today)
        assert all(period.first <= period.last for period in calendar.find_periods(text, today))


@target(PROMPTS, "language/terms.py", "data/terms.yaml", "data/cues.yaml")
def words(data):
    text = text_in(data)
    assert all(terms(text))
    assert 0 <= chinese_share(text) <= 1
    read_question(text, NOW.date(), [text])


@target(
    [
        '- "ship it" means go\n- [ ] File by Jan 8\fship it, and what is due?',
        "## 朋友\n- 孙倩：同事\f上週孫倩做了什麼？",
    ],
    "memory/index/features.py",
    "data/broad.yaml",
    "data/cues.yaml",
)
def search(data):
    note, _, prompt = text_in(data).partition("\f")
    corpus = Corpus("fuzz")
    corpus.update({path: chunk_markdown(path, note) for path in ("MEMORY.md", "memory/2026-02-25.md")})
    block = search_pass([corpus], Query(prompt, NOW, 100), SearchSettings()).block
    assert tokens.count(block) <= 100 and block.count("</memory>") <= 1


@target(
    ["Ann is sad [pinned] [importance: 0.9]", "【置顶】[type: event] [emotion: 50%] [people: Ann, 小雨] ~~a~~"],
    "language/chunk.py",
    "data/traits.yaml",
)
def marks(data):
    text = text_in(data)
    read_marks(text)
    assert "\n" not in without_marks(text)
    traits = traits_of(Chunk("MEMORY.md", 1, 1, text))
    assert 0 <= traits.importance <= 1 and 0 <= traits.emotion <= 1


def _memories_in(text):
    return [block.memory for block in page.parse(PATH, text) if block.memory]


@target([page.HEADER + ENTRY + "\nTyped by hand.\n" + ENTRY.replace("\n", "\r\n")], "memory/store/*.py")
def memories(data):
    text = text_in(data)
    blocks = page.parse(PATH, text)
    assert page.join(blocks) == text
    chunk_memories(PATH, text)
    for block in blocks:
        if memory := block.memory:
            assert _memories_in(page.render(memory).source) == [memory]
            changed = replace(memory, pinned=not memory.pinned, text="Changed.")
            assert _memories_in(page.revise(block, changed).source) == [changed]
    written = replace(MEMORY, text=text, reason=text)
    assert _memories_in(page.render(written).source.encode().decode()) == [written]


def _backup(data, into=None):
    return Step(change="change-1", time=NOW, act="forget", id="a1", entry=StoredMemory("a1", PATH, 1, data), into=into)


@target(
    [_backup(ENTRY.encode(), into="b2").encoded()],
    "memory/store/journal.py",
    is_json=True,
)
def backups(data):
    if step := read_step(data):
        assert step.change and isinstance(step.text, str) and read_step(step.encoded()) == step
    written = _backup(data)
    assert written.encoded().count(b"\n") == 1
    assert read_step(written.encoded()) == written


@target([f"{encode(CompletedTurn('記住：41', '', NOW))}\n"], "memory/write/turn.py", is_json=True)
def queued_turns(data):
    if turn := last_turn(data):
        assert last_turn(b"%b\n%b" % (data, encode(turn).encode())) == turn


@target(["Note: I&#39;m taking 舍曲林. Bye!\fI'm taking 舍曲林"], "language/phrases.py")
def phrases(data):
    text, _, phrase = text_in(data).partition("\f")
    erased = Phrases([fingerprint(phrase)])
    assert erased.occur_in(phrase) == bool(erased)
    assert erased.occur_in("[erased]") or not erased.occur_in(erased.blanked(text))


@target(PROMPTS, "data/pleasantries.yaml", "language/pleasantries.py")
def classifier(data):
    prompt, _, previous = text_in(data).partition("\f")
    assert classify(prompt, previous, BOOTSTRAP, ("Juniper", previous[:9])).kind in ("casual", "task")


@target(
    ["my password is hunter2!, card 4111 1111 1111 1111", "密码：abc123 https://a:b@c/?token=x1 Bearer a.b.c"],
    "data/secrets.yaml",
    "language/secrets.py",
)
def secrets(data):
    text, key = text_in(data), "sk-proj-" + "aB3dE6gH9" * 5
    redact(text, secrets_in(text))
    assert key not in redact(f"{text} {key} {text}")


@target(PROMPTS, "data/record.yaml", "data/compress.yaml")
def statements(data):
    prompt, _, previous = text_in(data).partition("\f")
    assert all(fact.text in prompt for fact in lasting_facts(prompt, ()))
    claims(prompt)
    estimate(prompt, NOW)
    read_thoughts(previous, prompt, NOW)
    sentences(prompt)
    missing(details(prompt), previous)
    assert len(cut(prompt, 40)) <= 40


@target(
    [
        "Forget the key, please.\f- The key is here.",
        "好的，把钥匙的事忘掉吧\f- 钥匙",
        "Hi. Remember: a\nb\fc",
    ],
    "data/record.yaml",
    "memory/change/*.py",
)
def changes(data):
    prompt, _, note = text_in(data).partition("\f")
    to_remember(prompt, note)
    with_every_word(CORPUS, to_forget(prompt) or "")
    pasted = f"```\n{prompt.replace('`', '')}\n```"
    assert (to_remember(pasted), to_forget(pasted)) == ([], None)
    lines = chunk_markdown("MEMORY.md", plain(note))
    assert all(number in locate(reference_to(line, lines), lines) for number, line in enumerate(lines[:20]))


def _read_note(path):
    if path != "MEMORY.md":
        raise WorkspaceError("No such file.")
    return NOTES[0]


@target(
    [
        json.dumps(dict.fromkeys(tool.parameters["properties"], 1) | {"query": "key", "path": "MEMORY.md"})
        for tool in TOOLS
    ],
    "memory/tools.py",
    "data/tools.yaml",
    is_json=True,
)
def tools(data):
    for tool in TOOLS:
        assert MemoryTools(CORPUS, _read_note, None, 200).call(tool.name, text_in(data), NOW).text


@target(
    [
        "upstream:\n  url: http://localhost:1\n  routes:\n  - {url: 'http://[::1]', models: a*}\nworkspace: ~/w\n",
        "Search: &s {budget-tokens: '1,000', enabled: off}\nrecall: {<<: *s}\nbootstrap:\n  options: {a: {b: 0x1}}\n",
        f"tenants:\n  ann: {{key_hashes: 'sha256:{'0' * 64}', workspace: a}}\nclients: {{c: {{marks: ['a+']}}}}\n",
    ],
    "settings/*.py",
)
def settings(data):
    with tempfile.TemporaryDirectory() as folder, suppress(SettingsError):
        (file := Path(folder, "gateway.yaml")).write_bytes(data)
        load_settings(file)
