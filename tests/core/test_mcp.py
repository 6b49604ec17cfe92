import asyncio
import base64
import io
import os
import sys

import pytest
from PIL import Image

from museagent.agent.tool import all_tools

mcp = pytest.importorskip("mcp")


def test_the_official_client_gets_answers_pictures_and_nothing_outside_the_folder(study, tmp_path):
    folder = tmp_path / "scores"
    folder.mkdir()
    (folder / "study.abc").write_bytes(study.read_bytes())
    outside = [str(study), "../study.abc"]
    if os.name == "posix":
        (folder / "link.abc").symlink_to(study)
        outside.append("link.abc")
    arguments = ["-c", "from museagent.cli import main; main()", "mcp", str(folder)]
    parameters = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def session():
        async with mcp.Client(parameters) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} >= {"ask", "bar_picture", *all_tools()}
            listed = await client.call_tool("list_files", {})
            assert listed.structured_content["result"] == [str((folder / "study.abc").resolve())]

            found = await client.call_tool(
                "extreme_note", {"files": ["study.abc"], "where": "bar 6", "which": "highest"}
            )
            assert (found.structured_content["value"], found.structured_content["evidence"][0]["bar"]) == ("B5", 6)
            assert Image.open(io.BytesIO(base64.b64decode(found.content[1].data))).convert("L").getextrema()[0] < 50

            question = {"question": "What is the meter?", "files": ["study.abc"], "choices": ["2/2", "3/4"]}
            assert (await client.call_tool("ask", question)).structured_content["choice"] == "B"

            missing = await client.call_tool("bar_picture", {"files": ["study.abc"], "bar": 99})
            assert missing.is_error and "no such bar" in missing.content[0].text
            misnamed = await client.call_tool("extreme_note", {"files": ["study.abc"], "which": "highest", "bar": 1})
            assert misnamed.is_error and "no argument 'bar'; it takes files, where" in misnamed.content[0].text
            for name in outside:
                refused = await client.call_tool("title", {"files": [name]})
                assert refused.is_error and "not inside" in refused.content[0].text

    asyncio.run(session())
