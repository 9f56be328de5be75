"""An emotion change is the user's own, present feeling, on the memory that it is about."""

import datetime as dt

import pytest

from gateway.memory.store import MemoryStore
from gateway.memory.write import emotions
from gateway.memory.write.recorder import Recorder
from gateway.memory.write.turn import CompletedTurn
from gateway.settings.memory import MemorySettings

NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)


@pytest.mark.parametrize(
    "text",
    [
        "My boss is thrilled that he laid me off",
        "I work as a funeral director",
        "My favourite song is Happy",
        "I used to be depressed but I'm fine now",
        "I'm afraid I can't make it on Friday",
        "I'd be thrilled if we won",
        'She wrote "I am so sad"',
        "Sad news for Arsenal",
        "我媽很擔心我",
        "他说他很开心",
        "我女儿考上了，她好开心",
        "我以前很抑郁",
        "祝你生日快乐",
    ],
)
def test_other_peoples_feelings_titles_and_the_past_are_no_change(text):
    assert emotions.estimate(text, NOW) == ()


@pytest.mark.parametrize(
    ("text", "rises"),
    [
        ("I was worried, but it came back clear and I'm so relieved", True),
        ("本来很担心，不过结果没事，我终于放心了", True),
        ("So proud of my daughter today", True),
        ("我升職了，好開心", True),
        ("My dog died and I'm devastated", False),
        ("我被裁员了，很难过", False),
    ],
)
def test_a_present_feeling_moves_happiness_its_own_way(text, rises):
    change = emotions.happiness(emotions.estimate(text, NOW))
    assert change > 0 if rises else change < 0


def test_a_feeling_goes_with_the_fact_before_it(folder):
    turn = CompletedTurn("I'm allergic to bees. I got engaged on Sunday. I'm so happy!", "Lovely.", NOW)
    memories = Recorder(MemoryStore(folder), MemorySettings()).record(turn).memories
    felt = {memory.text: memory.happiness > 0 for memory in memories}
    assert (felt["I'm allergic to bees."], felt["I got engaged on Sunday."]) == (False, True)
