"""Sends a request through the official SDK of its API."""

import anthropic
import openai

from gateway.wire import ADAPTERS


# Each has `verify=False`: the gateway is on plain HTTP, and reading the certificates takes longer than the request.
def anthropic_client(gateway):
    http = anthropic.DefaultHttpxClient(verify=False)
    return anthropic.Anthropic(base_url=gateway.url, api_key="test-key", max_retries=0, http_client=http)


def openai_client(gateway):
    http = openai.DefaultHttpxClient(verify=False)
    return openai.OpenAI(base_url=f"{gateway.url}/v1", api_key="test-key", max_retries=0, http_client=http)


def through_sdk(gateway, api, request, stream):
    """The reply as the SDK puts it together, and its turns as a client would send them back."""
    if api == "messages":
        with anthropic_client(gateway) as client:
            if stream:
                with client.messages.stream(**request) as events:
                    reply = events.get_final_message()
            else:
                reply = client.messages.create(**request)
    else:
        with openai_client(gateway) as client:
            route = client.chat.completions if api == "chat" else client.responses
            reply = _gathered(api, route, request) if stream else route.create(**request)
    whole = reply.model_dump(exclude_none=True, warnings=False)
    return ADAPTERS[api].replies.summary(whole), ADAPTERS[api].replies.said(whole)


def _gathered(api, route, request):
    if api == "responses":
        with route.stream(**request) as events:
            numbers = [event.sequence_number for event in events if event.type != "keepalive"]
            assert numbers == list(range(len(numbers)))
            return events.get_final_response()
    state = openai.lib.streaming.chat.ChatCompletionStreamState()
    for chunk in route.create(**request, stream=True):
        state.handle_chunk(chunk)
    return state.get_final_completion()
