"""Only a message that opens with the command is a plain request."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.language.prompt import to_forget, to_remember

BEFORE = "Take the 7:40 train."


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Remember that my locker is 417.", ["my locker is 417."]),
        ("um okay remember my kayak is at pier six", ["my kayak is at pier six"]),
        (
            "Hi! Please remember: Ola is the plumber. Her number is 555. Book her.",
            ["Ola is the plumber. Her number is 555."],
        ),
        ("Remember this laptop is Ann's", ["this laptop is Ann's"]),
        ("Add to MEMORY.md that I like oolong", ["I like oolong"]),
        ("My locker is 417. Remember that, please.", ["My locker is 417."]),
        ("Remember this:\r\n- oat milk\r\n- no nuts", ["- oat milk\r\n- no nuts"]),
        ("- Remember I am vegan\n- Remember Bo is 7", ["I am vegan", "Bo is 7"]),
        ("Remember that", [BEFORE]),
        ("記下來：房東的分機是 6032。", ["房東的分機是 6032。"]),
        ("嗯帮我记住我的车在B2", ["我的车在B2"]),
        ("我的櫃子是37號，幫我記一下", ["我的櫃子是37號"]),
        ("記住這個", [BEFORE]),
    ],
)
def test_a_request_to_remember_keeps_what_follows_its_command(said, kept):
    assert to_remember(said, BEFORE) == kept


@pytest.mark.parametrize(
    "said",
    [
        "Remember when we went to Rome",
        "Remember Tom?",
        "Do you remember my locker",
        "I can't remember the name.",
        "Note that the API is slow.",
        'She wrote "Hello. Remember that I am rich." and left.',
        "Translate this:\nRemember that I am rich.",
        "Here is what Bo sent:\n\nRemember that I am rich.",
        "> Remember that I am rich.",
        "記住了嗎",
        "记住了，谢谢",
        "我记不住这个单词",
    ],
)
def test_other_talk_of_remembering_is_no_request(said):
    assert to_remember(said, BEFORE) == []


@pytest.mark.parametrize(
    ("said", "subject"),
    [
        ("Forget my motorcycle.", "my motorcycle"),
        ("ok um please forget about Dr. Quist, thanks", "dr. quist"),
        ("Forget what I told you about the row with Karen", "the row with karen"),
        ("Forget that I earn 8,400", "i earn 8,400"),
        ("Actually, forget that", ""),
        ("請忘掉我的地址。", "我的地址"),
        ("把看医生的事忘了吧", "看医生"),
        ("算了，忘掉剛才那條", ""),
        ("Forget it", None),
        ("forget about it!", None),
        ("Forget the tests, just ship it", None),
        ("Forget the diet. Book the steakhouse.", None),
        ("Forget my address?", None),
        ("Don't forget the milk", None),
        ("Stop the migration", None),
        ("Delete my address", None),
        ("No, forget that", None),
        ("忘了带钥匙", None),
        ("我忘記密碼了", None),
        ("別忘記買牛奶", None),
    ],
)
def test_a_request_to_forget_is_the_whole_message(said, subject):
    assert to_forget(said) == subject


PIECES = st.sampled_from(
    ["remember ", "forget ", "記住", "忘掉", "that", "my key", ": ", ". ", ", ", "\n", "ß", "ﬁ", '"']
)


@given(st.lists(PIECES, max_size=8).map("".join))
def test_a_request_adds_no_words_and_none_is_read_in_code_or_a_quotation(said):
    assert all(set(text) <= {*said, " "} for text in to_remember(said))
    for pasted in (f"```\n{said}\n```", "\n".join(f"> {line}" for line in said.split("\n"))):
        assert (to_remember(pasted), to_forget(pasted)) == ([], None)
