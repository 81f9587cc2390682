import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { eventually } from './testing/eventually';
import { bareEnv, BIN } from './testing/process';
import { startServer } from './testing/server';

test('without a key, `readback mcp` gives the model an agent key for the session, never the admin key', async () => {
  const server = await startServer();
  try {
    const client = new Client({ name: 'test', version: '1' });
    const env = { ...bareEnv(), READBACK_DATA: server.data };
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], env }));
    await client.callTool({ name: 'evidence_ingest', arguments: { items: [{ summary: 'It is done.' }] } });
    await client.close();

    expect(await server.admin.all('/v1/claims')).toMatchObject([{ publisher: 'mcp', authority: 'reported' }]);
    await eventually(
      () => server.admin.all('/v1/keys'),
      (keys) => keys.find(({ name }) => name === 'mcp').revoked_at,
    );
  } finally {
    await server.stop();
  }
});
