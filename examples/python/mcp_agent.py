"""Does over MCP what a model would: reads the verdicts on its calls, and records what it learnt.

Run it after traced_tools.py, with READBACK_URL and an agent's READBACK_KEY.
"""

import asyncio
import os

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main() -> None:
    url = f"{os.environ['READBACK_URL']}/mcp"
    headers = {"authorization": f"Bearer {os.environ['READBACK_KEY']}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=150) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):

        async def call(tool: str, **arguments) -> dict:
            result = await client.call_tool(tool, arguments)
            if result.is_error:
                raise RuntimeError(result.structured_content)
            return result.structured_content

        calls = await call("evidence_search", run="conv-7", control="card-block")
        for found in sorted(calls["items"], key=lambda claim: claim["entity"]):
            claim = await call("claim_get", id=found["id"], wait="60s")
            print(claim["entity"], claim["status"], claim["level"], *(f["code"] for f in claim["findings"]))
            if claim["status"] == "contradicted":
                lesson = {
                    "summary": f"block_card reported success for {claim['entity']}, but the card stayed active.",
                    "scope_key": "service:cards",
                    "source_type": "incident",
                    "cites": [{"event": claim["derived_from"]}],
                }
                await call("evidence_ingest", items=[lesson])

        for lesson in (await call("evidence_search", scope_key="service:cards"))["items"]:
            print(f"{lesson['authority']}: {lesson['summary']}")


asyncio.run(main())
