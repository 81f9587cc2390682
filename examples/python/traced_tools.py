"""Traces two tool calls with plain OpenTelemetry. Readback checks each against the bank.

Needs READBACK_URL, an observer's READBACK_KEY, and a server with readback.yaml and controls.yaml.
"""

import json
import os

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

exporter = OTLPSpanExporter(
    endpoint=f"{os.environ['READBACK_URL']}/v1/traces",
    headers={"authorization": f"Bearer {os.environ['READBACK_KEY']}"},
)
provider = TracerProvider(resource=Resource({"service.name": "support-bot"}))
provider.add_span_processor(BatchSpanProcessor(exporter))
tracer = provider.get_tracer("bank")


def block_card(card_id: str, conversation: str) -> None:
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.conversation.id": conversation,
        "gen_ai.tool.name": "block_card",
        "gen_ai.tool.call.arguments": json.dumps({"card_id": card_id}),
    }
    with tracer.start_as_current_span("execute_tool block_card", attributes=attributes) as span:
        # The tool reports success for every card.
        span.set_attribute("gen_ai.tool.call.result", json.dumps({"blocked": True}))


for card in ("card_442", "card_913"):
    block_card(card, conversation="conv-7")
provider.shutdown()
