import type { Feature } from './feature';
import { AskTool } from './mcp/ask-tool';
import { EvidenceTools } from './mcp/evidence-tools';
import { McpController } from './mcp/mcp.controller';
import { McpTools } from './mcp/tools';
import { Traces } from './otlp/traces';
import { TracesController } from './otlp/traces.controller';
import { WebhooksController } from './webhooks/webhooks.controller';
import { LargeValues } from './intake/large-values';
import { Resends } from './intake/resends';

/** The ways in besides `/v1/evidence`. */
export const intakeFeature: Feature = {
  providers: [McpTools],
  api: [EvidenceTools, AskTool, Traces, LargeValues, Resends],
  controllers: [McpController, TracesController, WebhooksController],
};
