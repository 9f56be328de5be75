import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from gateway.memory.tools import TOOLS
from tests.agent import KEY_LINE

CALLS = [
    ("memory_search", {"query": "spare bicycle key"}, KEY_LINE, False),
    ("memory_read_snippet", {"path": "MEMORY.md", "start_line": 10, "end_line": 14}, KEY_LINE, False),
    ("record_to_memory", {"content": "她的置物櫃號碼是 417。", "importance": 0.9}, "Saved", False),
    ("retrieve_from_memory", {"keywords": ["置物柜"]}, "417", False),
    ("memory_read_snippet", {"path": "../secret.md"}, "not a memory file", True),
    ("memory_search", {}, "query", True),
    ("update_memory", {"memory": "置物柜号码", "content": "她的置物櫃號碼是 471。"}, "Changed", False),
    ("forget_memory", {"memory": "置物柜号码是 471"}, "Forgot", False),
    ("forget_memory", {"memory": "置物柜号码是 471"}, "Nothing was changed", True),
]


async def call_each(server):
    async with Client(server) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == [tool.name for tool in TOOLS]
        return [await client.call_tool(name, arguments) for name, arguments, *_ in CALLS]


@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.slow
def test_the_official_client_calls_each_tool(serve, sample, state, tmp_path, transport):
    if transport == "http":
        server = f"{serve(sample).url}/mcp"
    else:
        (config := tmp_path / "g.yaml").write_text("search: {meaning: false}")
        arguments = ["-m", "gateway", "mcp", "--workspace", str(sample), "--state", state, "--config", str(config)]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    for result, (_, _, text, is_error) in zip(asyncio.run(call_each(server)), CALLS, strict=True):
        assert (text in result.content[0].text, result.is_error) == (True, is_error), result
