"""Uses a copy of the project that was installed elsewhere, as a newcomer would. `scripts/check-install` runs it.

python -m tests.real.installed VENV
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from importlib.metadata import distributions
from pathlib import Path

import httpx

from tests.agent import KEY_LINE, KEY_QUESTION, ROUTES, SAMPLE, body
from tests.model import Model
from tests.real.program import Program
from tests.rig import eventually, free_port

ROOT = Path(__file__).parents[2]
BUNDLED = ("hooks", "config", "workspace_sample")


def check_files(venv):
    (project,) = distributions(name="context-gateway", path=list(map(str, venv.glob("lib/*/site-packages"))))
    installed = {str(file) for file in project.files if file.parts[0] != ".." and ".dist-info" not in file.parts[0]}
    assert {name.partition("/")[0] for name in installed} == {"gateway"}
    tracked = subprocess.check_output(["git", "ls-files", "-z", "gateway", *BUNDLED], cwd=ROOT, text=True)
    wanted = {f"gateway/bundled/{n}" if n.startswith(BUNDLED) else n for n in tracked.split("\0") if n}
    assert wanted <= installed, f"not installed: {sorted(wanted - installed)}"


def check_serving(url, process, model, request):
    def is_up():
        assert process.poll() is None, "gateway serve ended"
        with suppress(httpx.TransportError):
            return client.get("/healthz").is_success

    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        eventually(is_up, 180)
        reply = client.post(ROUTES["chat"], json=request, headers={"x-gateway-recall": "off"}).raise_for_status()
        assert int(reply.headers["x-gateway-tokens-after"]) < int(reply.headers["x-gateway-tokens-before"]) / 2
        assert KEY_LINE in model.last.text
        assert "<html" in client.get("/gateway/").raise_for_status().text


def check_commands(gateway, folder):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "GATEWAY_CONFIG")}
    place = {"cwd": folder, "env": environment}
    flags = ["--config", "gateway.yaml", "--state", "state"]
    subprocess.check_output([gateway, "init"], **place)
    assert "MEMORY.md" in subprocess.check_output([gateway, "explain", "request.json", *flags], text=True, **place)
    port, request = free_port(), json.loads((folder / "request.json").read_bytes())
    with closing(Model()) as model:
        serve = [gateway, "serve", "--upstream", model.url, "--port", str(port), *flags]
        with subprocess.Popen(serve, **place) as process:
            try:
                check_serving(f"http://127.0.0.1:{port}", process, model, request)
            finally:
                process.terminate()


def check_setup(gateway, home):
    """Sets up an OpenClaw config with a service, sends a request to the URL that it then holds, and undoes it all."""
    shutil.copytree(SAMPLE, home / ".openclaw/workspace")
    (systemctl := home / "bin/systemctl").parent.mkdir()
    stand_in = shlex.join([sys.executable, str(Path(__file__).with_name("systemctl.py"))])
    systemctl.write_text(f'#!/bin/sh\nexec {stand_in} "$@"\n')
    systemctl.chmod(0o755)
    environment = {name: value for name, value in os.environ.items() if name == "TIKTOKEN_CACHE_DIR"}
    program = Program([gateway], home, environment | {"PATH": str(systemctl.parent), "HF_HUB_OFFLINE": "1"})
    with closing(Model()) as model:
        provider = {"baseUrl": model.url, "apiKey": "test-key", "models": [{"id": "m", "name": "m"}]}
        before = json.dumps({"agents": {"defaults": {"model": "own/m"}}, "models": {"providers": {"own": provider}}})
        (config := home / ".openclaw/openclaw.json").write_text(before)
        try:
            assert "The gateway answers" in program.run("setup", "--yes", "--port", str(free_port()))
            values = json.loads(config.read_bytes())
            url = f"{values['models']['providers']['own']['baseUrl']}/chat/completions"
            httpx.post(url, json=body("chat", KEY_QUESTION), trust_env=False, timeout=60).raise_for_status()
            assert KEY_LINE in model.last.text
            secret = values["models"]["providers"]["own-direct"]["apiKey"]
            reader = values["secrets"]["providers"][secret["provider"]]["command"]
            asked = json.dumps({"ids": [secret["id"]]})
            assert "test-key" in subprocess.check_output([reader], input=asked, text=True, env={})
        finally:
            undone = program.run("setup", "--undo")
    assert "The service is stopped and removed" in undone
    assert config.read_text() == before


if __name__ == "__main__":
    check_files(venv := Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as scratch:
        check_commands(venv / "bin/gateway", Path(scratch))
        check_setup(venv / "bin/gateway", Path(scratch, "home"))
    print("init, explain, serve and setup work")
