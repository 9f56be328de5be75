import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.memory.record.secrets import REDACTED, redact, secrets_in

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
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_a_secret_that_is_repeated_without_its_label_goes_too():
    assert redact("I saved swordfish.", secrets_in("the password is swordfish")) == f"I saved {REDACTED}."


@given(st.text(), st.text())
def test_a_key_goes_whatever_surrounds_it(before, after):
    assert RANDOM not in redact(f"{before}\ud83d {RANDOM} {after}")
