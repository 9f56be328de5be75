import pytest

from gateway.wire.replies import error_in_body


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (b'{"error": {"message": "Bad key.", "code": "invalid_api_key"}}', "Bad key. (invalid_api_key)"),
        (b'{"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}', "Busy (overloaded_error)"),
        (b'[{"error": {"code": 429, "message": "No quota", "status": "EXHAUSTED"}}]\n', "No quota (EXHAUSTED)"),
        (b'{"error": {"message": "Provider error", "metadata": {"raw": "Too long"}}}', "Provider error\nToo long"),
        ('{"error": "模型不存在"}'.encode(), "模型不存在"),
        (b'data: {"error": {"message": "Stopped"}}\n\n', "Stopped"),
        (b'{"error": {"reason": 7}}', '{"reason":7}'),
        (b'{"detail": "Not Found"}', '{"detail": "Not Found"}'),
        (b"<h1>502 Bad Gateway</h1>\xff", "<h1>502 Bad Gateway</h1>\ufffd"),
        (b"", ""),
    ],
)
def test_a_providers_message_is_found_in_each_shape(body, said):
    assert error_in_body(body) == said
