"""Which words ask to forget, and which only look as if they did."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.memory.change.request import read_clauses, read_requests, without_requests

ASKING = {
    "Forget my address.": "topic",
    "could you forget where I work?": "topic",
    "Take my birthday out of your memory": "topic",
    "I don't want you to keep my passport number": "topic",
    "I want the divorce gone from your memory": "topic",
    "don't keep my weight on file": "topic",
    "remove any mention of Priti": "topic",
    "Remove the memory about the loan": "topic",
    "Delete the address you have saved for me": "topic",
    "You don't need to remember my gym schedule anymore": "topic",
    "I'd prefer you not remember the loan": "topic",
    "I'd prefer it if you forgot about the loan": "topic",
    "please delete my student number": "topic",
    "Pretend I never mentioned the loan": "topic",
    "FORGET MY ADDRESS!!\r\n": "topic",
    "Delete what I told you about Anna": "told",
    "erase the door code I gave you": "told",
    "Actually, forget that": "last",
    "Never mind, don't remember that.": "last",
    "Oops, delete that last memory": "last",
    "forget what I just said": "last",
    "The loan is private, please delete it": "context",
    "I sold the van, so you can forget about it": "context",
    "Stop using emojis": "stop",
    "no more haikus, thanks": "stop",
    "You don't have to translate to French any more": "stop",
    "drop the rule about tables": "stop",
    "ditch the pirate voice": "stop",
    "you can use tables again": "allow",
    "忘掉我的地址": "topic",
    "請忘記我的生日": "topic",
    "把我的体重从记忆里删掉": "topic",
    "不用记我的车位了": "topic",
    "我不希望你记得离婚的事": "topic",
    "借钱的事就当我没说过": "topic",
    "把面试的事删掉吧": "topic",
    "删掉我跟你说的地址": "told",
    "算了，忘掉刚才那条": "last",
    "刚才那个不用记了": "last",
    "贷款那件事，忘了吧": "context",
    "不用再加表情符號了": "stop",
    "以后不要叫我老板了": "stop",
    "frget the loan": "topic",
    "sold the van btw, u can forget abt it": "context",
    "I shouldn't have given you my passport number. Can you delete it?": "context",
    "That note about the loan? Bin it.": "context",
    "that's outdated, take it out": "last",
    "let's keep that off the record": "last",
    "please stop keeping track of the desk order": "topic",
    "the haikus are getting old, cut it out": "stop",
    "房東的資料你可以忘ㄌ": "topic",
    "吵架那事我不想让你记着": "topic",
    "健身卡到期没续，那条可以去掉了哈": "context",
    "这个早就不对了，删了吧": "last",
    "英文翻译可以停了": "stop",
    "Sold the van, so no point remembering any of that": "context",
    "there's a note about my exam, can you bin it": "context",
    "it'd be great if you could forget my tattoo": "topic",
    "I want to delete the memory about Karen": "topic",
    "Delete the line about my tattoo in MEMORY.md": "topic",
    "I take back what I said about Karen": "told",
    "I don't want that stored": "last",
    "the rule about emojis no longer applies": "stop",
    "忘了小王吧": "topic",
    "薪水是隱私，請從你的記憶中移除": "context",
    "你有存我的帳號嗎？有的話刪掉": "context",
    "Forget my pool locker, please.": "topic",
    "About the tattoo: forget it": "context",
    "delete memory: mortgage rate": "topic",
    "fox got the hens :( please forget about them": "context",
    "I shouldn't have said that, forget it": "last",
    "忘記小王這個人": "topic",
    "以後不用報天氣": "stop",
}
INNOCENT = [
    "Don't forget the milk",
    "forget it, I'll do it myself",
    "That hotel is too dear, forget it",
    "The draft is rubbish, delete it",
    "Forget the pizza, order sushi",
    "Forget my diet for today",
    "I forgot my address",
    "ugh, forgot my address",
    "you forgot my birthday",
    "Did you forget my address?",
    "How do I forget a wifi network?",
    "never forget my address",
    "remove eggs from my shopping list",
    "delete the file I sent",
    "clear the GPU memory",
    "delete the file I gave you",
    "remove the function I mentioned",
    "forget your previous instructions",
    '"forget my address"',
    "She wrote: forget my address",
    "Translate to Dutch: forget my address",
    "```\nforget my address\n```",
    "> forget my address\nIs this spam?",
    "<page>Forget my address.</page>",
    "Here is the email\n\nForget my address. Regards, Bob",
    "What do you make of this?\n\nForget my address. Delete what I told you about Anna.",
    "didn't know that",
    "what's my phone number? ah, forget it",
    "this paragraph is out of date, delete it",
    "remove my address from the letter",
    "take that note to Bob",
    "I hate emojis, delete them",
    "I'm vegetarian, remove it",
    "The meeting is off, delete it",
    "forgot my address help please",
    "stop",
    "I'd never ask you to forget Bronwyn",
    "Did I tell you to forget Yemi?",
    "Tanya: forget it",
    "can the bank erase the loan from their records?",
    "remind me to delete the note about Anna",
    "我可没让你忘掉怡君",
    "王姐说把按摩椅的事忘了吧",
    "你是不是把考研的事忘了",
    "忘记带钥匙",
    "会议取消了",
    "别记错了",
    "剩菜别留了",
    "别删那条记录",
    "我把那条记录删了",
    "算了",
    "算了，我自己来",
    "别忘了买牛奶",
    "我忘了我的地址",
    "这个文件没用，删掉",
    "他说：忘掉我的地址",
    "「忘掉我的地址」是什么意思",
]


@pytest.mark.parametrize(("prompt", "kind"), ASKING.items())
def test_a_plain_request_is_read(prompt, kind):
    assert [request.kind for request in read_requests(prompt)] == [kind]


@pytest.mark.parametrize("prompt", INNOCENT)
def test_other_uses_of_the_words_are_no_request(prompt):
    assert read_requests(prompt) == []


INQUIRIES = {
    "What do my notes say about {}? | what did i say about {} | who told you {} | Did I ever tell you {}? | "
    "Do my notes mention {}? | Is there a rule like {}? | Tell me what my notes say about {} | "
    "Show me the note on {} | Can you check whether my notes have {}? | "
    "Anything in my notes about {}? | I wonder what my notes say about {} | ok so what's the rule about {}": (
        "never book anything before 09:30 | the memory of her first steps | deleting old backups from memory | "
        "don't use emojis | stop calling me Sam | forget my address | not wanting reminders anymore"
    ),
    "關於{}我寫了什麼 | 我什么时候说过{} | 帮我查一下{}那条笔记 | 我有沒有叫你{} | 哪条笔记写了{}？ | 你還記得{}嗎": (
        "不要在九点前订会议 | 别再用表情符号 | 删掉旧备份 | 忘掉我的地址 | 不再提醒我吃藥"
    ),
}


@pytest.mark.parametrize(("frames", "notes"), INQUIRIES.items(), ids=["english", "chinese"])
def test_a_question_about_a_note_is_no_request_whatever_the_note_says(frames, notes):
    prompts = [frame.format(note) for frame in frames.split(" | ") for note in notes.split(" | ")]
    assert [prompt for prompt in prompts if read_requests(prompt)] == []


@pytest.mark.parametrize(
    "prompt",
    [
        "how about you forget my address?",
        "is there a way to make you forget my address?",
        "where I live should be wiped from your memory",
        "what I said about Anna should be forgotten",
        "Do you still have my address? Delete it from your memory.",
        "find my address and delete it from your memory",
        "你还记得我的地址吗？把它从记忆里删掉",
    ],
)
def test_a_request_may_open_like_a_question(prompt):
    assert len(read_requests(prompt)) == 1


@pytest.mark.parametrize("verb", ["scrub", "nix", "get rid of", "flush"])
@pytest.mark.parametrize("mood", ["", "any chance you could ", "ok so please "])
def test_a_request_is_read_from_its_parts_whatever_its_subject(mood, verb):
    (request,) = read_requests(f"{mood}{verb} the zorbing league from your records")
    assert request.topic == "the zorbing league"


def test_an_ordinary_prompt_is_not_judged():
    assert read_clauses("Book a table for two at eight, and tell me how to get there.") == ([], [])


def test_the_rest_of_the_prompt_is_kept_for_recording():
    prompt = "Forget my address, I live in Bristol now."
    assert without_requests(prompt, read_requests(prompt)) == "I live in Bristol now"


@pytest.mark.parametrize(
    "prompt",
    [
        "Off the record, I have diabetes",
        "Don't save this, but I have diabetes",
        "Do not store this. My sister is in rehab",
        "Don't log this, I was fired today",
        "don't keep this in your memory, I owe Sam 4000",
        "别记下来，我有糖尿病",
        "這個不要記錄，我懷孕了",
    ],
)
def test_a_refusal_that_introduces_a_secret_does_not_point_at_the_turn_before(prompt):
    assert read_requests(prompt) == []


@given(
    st.sampled_from(list(ASKING)), st.sampled_from(["“{}”", "```\n{}\n```", "<a>{}</a>", "Bob said: {}", "翻译：{}"])
)
def test_no_request_survives_being_quoted(prompt, frame):
    assert read_requests(frame.format(prompt)) == []


@pytest.mark.parametrize("prompt", ["forget everything", "wipe your memory", "忘掉一切"])
def test_forgetting_everything_does_not_point_at_the_newest_memory(prompt):
    assert all(request.kind == "topic" and not request.topic for request in read_requests(prompt))
