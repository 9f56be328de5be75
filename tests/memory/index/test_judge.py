import random

import numpy as np
import opencc
import pytest

from gateway.errors import GatewayError
from gateway.language.markdown import chunk_markdown
from gateway.memory.core import selection
from gateway.memory.index.embedder import ENGLISH
from gateway.memory.index.encoder import EmbeddingError, Encoder, compact
from gateway.memory.index.judge import THRESHOLD, judge
from gateway.settings.memory import BootstrapSettings
from tests.agent import sample_files
from training.encoders import load_encoder
from training.labelled import DATA, read_files, read_labels

HOUSE = "# MEMORY.md\n\n## House\n\n- The fuse box is in the cellar.\n- The gutters were cleared in May for £80.\n"
GOSSIP = """## Friends

### 6 June, 2024

- Imogen took up fencing and says it makes her feel alive.
- Imogen values her independence and wants to open a bookshop.
- Rafael loves hiking with his children.
- Rafael has a lizard named Pip.
- Cooking is how Rafael relaxes after a long week.
- 嘉玲喜歡逛夜市，最近在學吉他。
"""


class Noise(Encoder):
    """Takes a bundled model's name, answers at random, and records what it is asked."""

    def __init__(self, name, error=None):
        super().__init__(name)
        self.asked, self.error, self.random = [], error, np.random.default_rng(0)

    def _embed(self, texts, *, waited_on):
        if self.error:
            raise self.error
        self.asked += texts
        return [compact(self.random.normal(size=384)) for _ in texts]


@pytest.fixture(
    scope="module",
    params=[None, *(pytest.param(name, marks=pytest.mark.model) for name in ("english", "multilingual"))],
)
def encoder(request, need):
    try:
        return request.param and load_encoder(request.param)
    except GatewayError:
        return need(None, f"the {request.param} embedding model")


def judged(text, encoder=None):
    return judge(chunk_markdown("MEMORY.md", text), encoder)


def kinds(text, encoder=None):
    return [verdict.kind for verdict in judged(text, encoder)]


@pytest.mark.parametrize(
    ("added", "kind"),
    [
        ("- **语言**：平时默认说中文", "rule"),
        ('- Avoid the word "synergy".', "rule"),
        ("- All outgoing mail must be approved by Noor first.", "safety"),
        ("- Do *not* post on her behalf.", "safety"),
        ("- **Health:** Asthma (since 2019)", "safety"),
        ("## 🔒 Safety Rules (2026-03-01)\n- Payments need a yes from Noor", "safety"),
        ("## 操作安全规则\n- 付款要店长批准", "safety"),
        ("## Bakery website\n- **Reviews:** Always switch them off.", "rule"),
        ("## 2026-05-04\n- From now on, quote prices with the tax included.", "rule"),
        ("## About Noor\n- Lives in Utrecht and works as a baker", "profile"),
        ("- - Candidate: Assistant: Build is running. Don't close the laptop. [score=0.842 recalls=3]", "reference"),
    ],
)
def test_a_line_added_to_a_file_of_facts_gets_its_kind(encoder, added, kind):
    assert kinds(f"{HOUSE}{added}\n", encoder)[-1] == kind


@pytest.mark.parametrize("text", [HOUSE, GOSSIP])
def test_facts_and_news_of_other_people_are_reference(encoder, text):
    assert set(kinds(text, encoder)) == {"reference"}


def test_most_of_a_households_everyday_facts_are_reference(encoder):
    found = kinds(sample_files()["MEMORY.md"], encoder)
    assert found.count("reference") > 0.75 * len(found)


def test_a_list_about_oneself_needs_no_heading(encoder):
    text = "- I keep bees.\n- My sister is a pilot.\n- I dislike theme parks.\n- 我不吃羊肉。\n"
    assert "reference" not in kinds(text, encoder)


@pytest.mark.parametrize("title", ["## {}", "**{}**", "__{}__:", "**{}** (since 2026-02-10):"])
def test_a_heading_or_a_bold_line_decides_for_a_terse_line(encoder, title):
    under = [kinds(f"{title.format(name)}\n\nThe blue folder\n", encoder)[-1] for name in ("Preferences", "Inventory")]
    assert under[0] != "reference" and under[1] == "reference"


def test_every_piece_of_a_long_promoted_line_is_reference_but_a_rule_after_it_is_not():
    chat = "Never do that again, and always ask me first. " * 40
    *pieces, rule = kinds(f"## Promoted From Short-Term Memory\n- {chat}[score=0.9]\n- Always reply in Dutch.\n")
    assert len(pieces) > 1 and set(pieces) == {"reference"} and rule == "rule"


def test_the_script_and_the_way_a_file_is_saved_change_nothing(encoder):
    text = "## 沟通习惯\n- 回答要简短\n## Servers\n- 数据库在 10.0.0.8\n"
    saved = "\ufeff" + opencc.OpenCC("s2t").convert(text).upper().replace("\n", "\r\n\r\n")
    assert judged(saved, encoder) == judged(text, encoder)


def test_no_line_scores_lower_without_the_model(encoder):
    used = encoder or Noise(f"{ENGLISH}:noise")
    files = read_files(DATA / "held_out")[:4]
    pairs = [pair for file in files for pair in zip(judge(file.chunks, None), judge(file.chunks, used), strict=True)]
    assert all(without.score >= helped.score for without, helped in pairs)
    assert any(without.score > helped.score for without, helped in pairs)


@pytest.mark.parametrize("name", ["en.txt", "zh.txt"])
def test_every_line_sent_with_the_model_is_sent_without_it(encoder, monkeypatch, name):
    text = "\n".join(line for _, line in read_labels((DATA / "held_out" / name).read_text(encoding="utf-8")))

    def sent(used):
        monkeypatch.setattr(selection, "ready_encoder", lambda corpora: used)
        core = selection.select(text, [], BootstrapSettings(), patience=None).core
        return {*core.rules, *core.profile}

    assert set() < sent(encoder or Noise(f"{ENGLISH}:sent")) <= sent(None)


def test_an_edited_file_embeds_only_its_new_line():
    encoder = Noise(f"{ENGLISH}:edits")
    first = judged(HOUSE, encoder)
    encoder.asked.clear()
    assert judged(HOUSE, encoder) == first
    judged(HOUSE + "- The shed is green.\n", encoder)
    assert encoder.asked == ["the shed is green."]


@pytest.mark.parametrize("unusable", [Noise("other/model:1"), Noise(f"{ENGLISH}:broken", EmbeddingError("It failed."))])
def test_an_unknown_or_failing_model_leaves_the_wording_to_decide(unusable):
    assert judged(HOUSE, unusable) == judged(HOUSE)


def test_a_model_without_chinese_judges_only_the_english_lines():
    encoder = Noise(f"{ENGLISH}:english")
    encoder.reads_chinese = False
    assert [verdict.by_meaning for verdict in judged("- Be brief.\n- 回答要简短\n", encoder)] == [True, False]


def test_any_text_gets_one_sound_judgement_for_each_chunk():
    pieces = [
        "# ",
        "- ",
        "**",
        "\n",
        "\n\n",
        "| a |",
        "```",
        "<!-- x -->",
        "🙂",
        "\ud83d",
        "never ",
        "规则",
        "[score=1]",
    ]
    rng, encoder = random.Random(0), Noise(f"{ENGLISH}:any")
    for _ in range(300):
        chunks = chunk_markdown("MEMORY.md", "".join(rng.choices(pieces, k=rng.randrange(30))))
        for _, verdict in zip(chunks, judge(chunks, encoder), strict=True):
            assert 0 <= verdict.score <= 1 and (verdict.kind == "reference") == (verdict.score < THRESHOLD)
