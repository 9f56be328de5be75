"""The banners that tell of limits, and the commands that pages print."""

import subprocess
import sys

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from gateway.cli import main
from gateway.runtime.config import key_hash
from tests.server.test_limits import is_refused, limited, spend

pytestmark = pytest.mark.browser

TENANTS = {name: {"key_hashes": [key_hash(name)]} for name in ("ann", "ben")}


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def banner(page, gateway, key=None):
    page.set_extra_http_headers({"x-gateway-key": key} if key else {})
    page.goto(f"{gateway.url}/gateway/")
    return page.locator("#notices")


def run_printed(notices, gateway, state):
    gateway.runtime.spend.save()
    words = notices.locator("code").inner_text().split()[1:]
    result = CliRunner().invoke(main, [*words, "--state", state, "--config", str(gateway.config)])
    assert result.exit_code == 0, result.output


def test_a_tenant_under_the_overall_limit_sees_only_that_it_is_near(serve, page, monkeypatch):
    monkeypatch.setenv("OPERATOR_KEY", "operator")
    gateway = serve(None, limited(1) | {"tenants": TENANTS, "server": {"access_key_env": "OPERATOR_KEY"}})
    for cents, words in ((86, "The daily spending limit is near."), (20, "Turns are refused")):
        spend(gateway, cents, x_gateway_key="ann")
        notices = banner(page, gateway, "ben")
        expect(notices).to_contain_text(words)
        assert not any(character in "$%0123456789" for character in notices.inner_text())
    expect(banner(page, gateway, "operator")).to_contain_text("($1.06 of $1.00)")


def test_stopped_heartbeats_and_a_lift_each_have_a_banner_whose_command_works(serve, page, state):
    gateway = serve(None, limited(1, scheduled_share=0.5))
    spend(gateway, 40)
    expect(banner(page, gateway)).to_have_text("")
    spend(gateway, 20)
    for words in ("Heartbeats and scheduled jobs are stopped", "the daily spending limit of $1.00 is lifted"):
        notices = banner(page, gateway)
        expect(notices).to_contain_text(words)
        run_printed(notices, gateway, state)
    expect(banner(page, gateway)).to_contain_text("Heartbeats and scheduled jobs are stopped")


def test_a_banners_command_works_as_printed_on_a_gateway_that_was_started_with_flags(serve, sample, page):
    gateway = serve(sample, limited(0), command=True)
    assert is_refused(gateway)
    printed = banner(page, gateway).locator("code", has_text="limit lift").inner_text()
    done = subprocess.run([sys.executable, "-m", *printed.split()], capture_output=True, text=True, check=True)
    assert (gateway.url in done.stderr, is_refused(gateway)) == (True, False)
    expect(banner(page, gateway)).to_contain_text("is lifted")


def test_the_commands_on_an_agents_or_a_tenants_page_name_it(serve, page, tmp_path, monkeypatch):
    monkeypatch.setenv("OPERATOR_KEY", "operator")
    for name in ("shop", "ann"):
        (tmp_path / name).mkdir()
    settings = {
        "agents": {"shop": {"workspace": tmp_path / "shop"}},
        "tenants": {"ann": TENANTS["ann"] | {"workspace": tmp_path / "ann"}},
        "forget": {"cold_storage": str(tmp_path / "cold")},
    }
    gateway = serve(None, settings | {"server": {"access_key_env": "OPERATOR_KEY"}})
    for key, prefix, flag in (("operator", "/agents/shop", "--agent shop"), ("ann", "", "--tenant ann")):
        page.set_extra_http_headers({"x-gateway-key": key})
        page.goto(f"{gateway.url}{prefix}/gateway/changes")
        expect(page.locator("main")).to_contain_text(f"gateway memory restore --cold {flag}")
