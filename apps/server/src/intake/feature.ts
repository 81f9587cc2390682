import type { Feature } from '../feature';
import { AskTool } from '../mcp/ask-tool';
import { EvidenceTools } from '../mcp/evidence-tools';
import { McpController } from '../mcp/mcp.controller';
import { McpTools } from '../mcp/tools';

/** The ways in besides `/v1/evidence`. */
export const intakeFeature: Feature = {
  providers: [McpTools],
  api: [EvidenceTools, AskTool],
  controllers: [McpController],
};
