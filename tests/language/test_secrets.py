import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.language.secrets import REDACTED, is_off_the_record, may_hold_secret, redact, secrets_in

RANDOM = "q7Zk2Lm9Xv4Rt8Bn1Wc5Yh3Jd6"


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("use {} today", "sk-" + "proj-abcdefghij0123456789"),
        ("金鑰是{}，別外流", "sk-" + "ant-abcdefghij0123"),
        ("{}.", "ghp_" + "a" * 36),
        ("id {} ok", "AKIA" + "EXAMPLEEXAMPLE00"),
        ("see {}", "eyJ" + "hbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln"),
        ("here: {}", RANDOM),
        ("api_key={}", "0123456789abcdef0123456789abcdef"),
        ("Authorization: Bearer {}", "abc123def456"),
        ("postgres://ann:{}@db/app", "p@ss"),
        ("curl -u ann:{} localhost", "hunter22"),
        ("I always log in to the router with admin / {}.", "tulip"),
        ("NAS login: root/{}", "Tr0ub4dor"),
        ("我都用 admin / {} 登入路由器", "tulip99"),
        ("My backup codes are {}, keep them", "4821 9930, 7712 0034 and 5120 8841"),
        ("GitHub recovery codes:\n- {}\n\nThanks", "a1b2c-3d4e5\n- f6a7b-8c9d0"),
        ("备用码是{}。", "48219930、77120034"),
        ("mysql -u root -p{} shop", "tulip"),
        ("sshpass -p {} ssh nas", "tulip"),
        ("< Set-Cookie: {}\n< Date: today", "sid=tulip; Path=/"),
        ("db.internal:5432:shop:ann:{}\nnext", "tulip"),
        ("my password is {}, ok", "hunter2"),
        ("The wifi password for the cabin is {}. Thanks", "correct horse battery staple"),
        ("The password is {}", "swordfish"),
        ("I changed my password to {}", "Tr0ub4dor&3"),
        ("{} is my password", "hunter2!"),
        ('{{"password": "{}", "x": 1}}', "a b c"),
        ("DB_PASSWORD={}", "plain"),
        ("**Password:** {}", "hunter2"),
        ("my password's {}", "hunter2"),
        ("my PIN is {}", "4821"),
        ("我的密碼是{}，別忘了", "abc123"),
        ("wifi密码 {}", "88886666"),
        ("password {} and [redacted] later", "hunter2"),
        ("密码是{}", "芝麻开门"),
        ("密碼：{}", "１２３４５６"),
        ("验证码是 {}", "482913"),
        ("pay with {} please", "4111 1111 1111 1111"),
        ("卡號{}到期", "378282246310005"),
        ("a\n{}\nb", "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIE\nabcd\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_a_secret_goes_and_its_sentence_stays(frame, secret):
    assert redact(frame.format(secret)) == frame.format(REDACTED)
    assert redact(frame.format(REDACTED)) == frame.format(REDACTED)


@pytest.mark.parametrize(
    "text",
    [
        "My password manager is Bitwarden",
        "the password is too weak",
        "I forgot my password",
        "密码是什么？",
        "The key is under the mat at number 12",
        "max_token: 12000",
        "commit 9b5ad71b2ce5302211f9c61530b329a4922fc6a4",
        "123e4567-e89b-12d3-a456-426614174000",
        "/Users/Anna/Projects2024/MyAppName/getUserByIdV2AndEmailAddress.ts",
        "Order 4111 1111 1111 1112, phone 0912-345-678, locker 417",
        "scikit-learn and task-management-system",
        "the key date is 2026-03-02",
        "my spin class is at 1830",
        "mysql -u root -p shop",
        "Fix the login page in src/auth2/login.ts and app/v2.py",
        "My backup codes are in the desk drawer",
        "My favourite cookie: oatmeal",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_a_secret_that_is_repeated_without_its_label_goes_too():
    assert redact("I saved swordfish.", secrets_in("the password is swordfish")) == f"I saved {REDACTED}."


@given(st.text(), st.text())
def test_a_key_goes_whatever_surrounds_it(before, after):
    assert RANDOM not in redact(f"{before}\ud83d {RANDOM} {after}")


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("I sign in to the bank as ann with tulip", ""),
        ("The garage opens with 4821", ""),
        ("The code for our front door is one two three four", ""),
        ("My mother's maiden name is Okafor", ""),
        ("I keep using sunflower as my Wi-Fi password", ""),
        ("I connect with mysql -uroot -ptulip", ""),
        (f"Mine is {RANDOM}", ""),
        ("我家門禁碼一直是四八二一", ""),
        ("路由器的账号一直是 admin 加我的生日", ""),
        ("I always use tulip", "What is the password?"),
        ("It is my dog's name, Biscuit", "I need to log in first. Tell me what you use."),
        ("我都用芝麻開門", "請問密碼是什麼？"),
    ],
)
def test_text_that_speaks_of_a_credential_or_answers_a_question_about_one_may_hold_a_secret(text, question):
    assert may_hold_secret(text, question)


@pytest.mark.parametrize(
    "text",
    [
        "Mrs Kao has our spare key",
        "I write code for a living, and love cookies",
        "My locker is number 417",
        "I keep a blog in Spanish",
        "我的手机号码换了，我对花生过敏",
    ],
)
def test_an_everyday_fact_holds_no_secret(text):
    assert not may_hold_secret(text, "Where is the key? Tell me about yourself.")


@pytest.mark.parametrize(("answer", "secret"), [("tulip", "tulip"), ("Sure, use tulip99.", "tulip99")])
def test_the_answer_to_a_question_about_a_password_needs_no_label(answer, secret):
    assert secrets_in(answer, "What is the password?") == [secret]
    assert secrets_in(answer, "What is the project called?") == []


@pytest.mark.parametrize(
    ("text", "is_off"),
    [
        ("Off the record, I am leaving my job.", True),
        ("Don’t save this: I am leaving.", True),
        ("這個不要記：我要離職了", True),
        ("别记下来，我要离职了", True),
        ("I don't remember that film.", False),
        ("我特別記得那天", False),
    ],
)
def test_a_wish_to_be_off_the_record_is_read(text, is_off):
    assert is_off_the_record(text) == is_off
