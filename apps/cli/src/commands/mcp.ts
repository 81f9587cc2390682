import type { Command } from 'commander';

export function registerMcp(program: Command): void {
  program
    .command('mcp')
    .description("offer the server's MCP tools on standard input and output")
    .action(async () => (await import('../mcp/mcp')).serveMcp());
}
