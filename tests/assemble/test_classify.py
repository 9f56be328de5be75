import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.classify import bundled_cases
from gateway.language.pleasantries import PREVIOUS_READ, classify
from gateway.settings.memory import BootstrapSettings

CASES = bundled_cases()
PLEASANTRIES = [case["text"] for case in CASES if case["kind"] == "casual" and not case["after"]]


def kind(text, previous="", names=(), **settings):
    return classify(text, previous, BootstrapSettings(**settings), names).kind


@pytest.mark.parametrize("label", ["task", "casual"])
def test_the_labelled_cases_are_classified_as_labelled(label):
    own = [case for case in CASES if case["kind"] == label]
    assert len(own) > 100
    assert [case for case in own if kind(case["text"], case["after"]) != label] == []


@given(st.sampled_from(PLEASANTRIES), st.sampled_from(["book it", "dentist", "3pm", "發吧", "查一下"]), st.booleans())
def test_any_topic_beside_a_pleasantry_makes_a_task(pleasantry, topic, first):
    assert kind(f"{topic} {pleasantry}" if first else f"{pleasantry} {topic}") == "task"


@given(st.sampled_from(PLEASANTRIES), st.sampled_from(["Shall I delete them?", "Which one?", "要刪掉嗎"]))
def test_nothing_is_casual_while_the_assistant_waits(pleasantry, question):
    assert kind(pleasantry, question) == "task"


@given(st.text(st.characters(), max_size=30), st.text(st.characters(), max_size=60))
def test_any_text_gets_a_verdict_with_a_reason(text, previous):
    assert classify(text + "\ud83d", previous, BootstrapSettings()).kind == "task"
    assert classify("hi", previous + "\ud83d", BootstrapSettings()).reason


@pytest.mark.parametrize("text", ["", "  \n", "hi " * 1_000_000], ids=["empty", "blank", "huge"])
def test_no_words_or_too_many_are_a_task(text):
    assert kind(text) == "task"


def test_ok_may_accept_a_proposal_too_far_back_to_be_read():
    previous = "Shall I apply this? " + "One more line. " * PREVIOUS_READ
    assert (kind("ok", previous), kind("thanks", previous)) == ("task", "casual")


@pytest.mark.parametrize("text", ["麻煩你了", "唔該", "that's it"])
def test_thanks_that_also_mean_go_ahead_accept_a_suggestion(text):
    assert (kind(text, "I recommend the early train."), kind(text, "Done.")) == ("task", "casual")


def test_the_assistant_may_be_greeted_by_name():
    names = ("Juniper", "小柏")
    assert [kind(text, names=names) for text in ("hi Juniper", "小柏早安", "Juniper")] == ["casual", "casual", "task"]
    assert kind("hi Juniper") == "task"


def test_users_add_casual_phrases_in_any_case_or_script():
    phrases = ("Moin moin!", "呷飽沒", "what's the craic?")
    for text in ("moin moin", "呷饱没", "hi, what’s the craic?"):
        assert kind(text, casual_phrases=phrases) == "casual"
    assert kind("moin moin, book it", casual_phrases=phrases) == "task"


def test_a_users_task_phrase_wins_as_whole_words():
    phrases = ("Good night", "hi", "🌙")
    for text in ("good night!", "good, night", "thanks 🌙"):
        assert kind(text, task_phrases=phrases, casual_phrases=phrases) == "task"
    assert kind("hiya", task_phrases=phrases) == "casual"
