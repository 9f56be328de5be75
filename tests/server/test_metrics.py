import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from gateway.runtime.config import key_hash
from gateway.server.metrics import MAX_MODELS
from tests.agent import KEY_QUESTION, Agent, body
from tests.model import Says
from tests.rig import eventually


def scrape(gateway, key="test-key"):
    """Read by Prometheus's own parser, each time on a new connection, which any worker may take."""
    reply = gateway.client.get("/metrics", headers={"authorization": f"Bearer {key}", "connection": "close"})
    assert reply.headers["content-type"].startswith("text/plain; version=")
    return [sample for family in text_string_to_metric_families(reply.text) for sample in family.samples]


def total(samples, name, **labels):
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def test_a_request_is_counted_as_its_trace_tells(serve, sample, model):
    gateway = serve(sample)
    model.will(Says(tokens=(1700, 12, 1200)), lambda handler: handler.answer(429, b"{}"))
    trace = gateway.trace(gateway.post(Agent().say(KEY_QUESTION)))
    gateway.trace(gateway.post(Agent().say("Thanks!")))
    samples = scrape(gateway)
    assert total(samples, "gateway_requests_total", kind="task", outcome="complete", model="m") == 1
    assert total(samples, "gateway_requests_total", kind="casual", outcome="refused") == 1
    assert total(samples, "gateway_input_tokens_total", side="sent", shadow="false") == 1700
    assert total(samples, "gateway_input_tokens_total", side="direct") == trace.bill.tokens_direct
    assert total(samples, "gateway_input_dollars_total", side="sent") == pytest.approx(trace.bill.dollars_sent)
    assert total(samples, "gateway_cached_tokens_total") == 1200
    assert total(samples, "gateway_output_tokens_total") == 12
    assert total(samples, "gateway_snippets_total") == len(trace.snippets) > 0
    assert total(samples, "gateway_request_seconds_bucket", le="+Inf") == 2
    assert total(samples, "gateway_memory_chunks") > 100
    assert total(samples, "gateway_ready") == 1


def test_a_refused_reload_shows(serve):
    gateway = serve()
    assert total(scrape(gateway), "gateway_reload_failed") == 0
    gateway.config.write_text("serch: {}", encoding="utf-8")
    eventually(lambda: total(scrape(gateway), "gateway_reload_failed") == 1)


def test_model_names_stay_text_and_cannot_grow_the_series_without_end(serve):
    gateway, awkward = serve(), '通義 "q\\"} 1'
    for name in (awkward, "two\nlines", "half\ud83d", *map(str, range(MAX_MODELS + 5))):
        reply = gateway.post(body("chat", "Hello", model=name))
    gateway.trace(reply)
    samples = scrape(gateway)
    assert total(samples, "gateway_requests_total", model=awkward) == 1
    assert total(samples, "gateway_requests_total") == MAX_MODELS + 8
    assert len({each.labels["model"] for each in samples if "model" in each.labels}) == MAX_MODELS + 1


def test_a_tenant_sees_its_own_series_and_the_access_key_sees_all(serve, sample, monkeypatch):
    monkeypatch.setenv("ACCESS", "test-key")
    tenants = {name: {"key_hashes": [key_hash(name)]} for name in ("ana", "ben")}
    gateway = serve(sample, {"server": {"access_key_env": "ACCESS"}, "tenants": tenants})
    for name in tenants:
        gateway.trace(gateway.post(body("chat", "Hello"), authorization=f"Bearer {name}"), name)
    assert {each.labels.get("tenant") for each in scrape(gateway, "ben")} == {"ben"}
    assert total(scrape(gateway), "gateway_requests_total") == 2
    assert gateway.client.get("/metrics", headers={"authorization": ""}).status_code == 401


@pytest.mark.slow
def test_any_worker_answers_for_all(serve):
    gateway, sent = serve(command=True, workers=2), 0
    eventually(lambda: gateway.log.read_text(encoding="utf-8").count("There is no workspace") == 2, 120)
    with httpx.Client(base_url=gateway.url, headers={"connection": "close"}, trust_env=False) as client:
        for sent in range(1, 41):
            client.post("/v1/chat/completions", json=body("chat", f"Question {sent}")).raise_for_status()
    eventually(lambda: total(scrape(gateway), "gateway_requests_total") == sent)
    assert {total(scrape(gateway), "gateway_requests_total") for _ in range(20)} == {sent}
