import type { Demo, RunningServer, ServerOptions } from '@readback/contracts';
import { join } from 'node:path';
import { loadBuilt, loadServerPart } from './built';

export type ServeOptions = ServerOptions & { demo?: boolean };

export async function serve(options: ServeOptions): Promise<void> {
  // The handlers stay, since npm passes on the Ctrl-C that the terminal has already sent.
  const interrupted = new Promise<void>((resolve) =>
    ['SIGINT', 'SIGTERM', 'SIGHUP'].forEach((signal) => process.on(signal, () => resolve())),
  );
  const { startServer } = await loadServerPart<{ startServer: (options: ServerOptions) => Promise<RunningServer> }>(
    'server',
  );
  const demo = options.demo
    ? await (await loadBuilt<{ startDemo: () => Promise<Demo> }>('demo')).startDemo()
    : undefined;
  let server: RunningServer | undefined;
  try {
    server = await startServer({ ...options, extraConfig: demo?.config });
    console.log(`Readback is listening on ${server.url}`);
    if (server.adminKey) {
      console.log(
        `The admin key of the workspace "default", shown only now and kept in ${join(options.data, 'admin.key')}: ${server.adminKey}`,
      );
    }
    await demo?.play(server);
    const lost = server.lost.then(() =>
      Promise.reject(new Error('the embedded PostgreSQL has stopped; start the server again to recover')),
    );
    await Promise.race([interrupted, lost]);
  } finally {
    await server?.stop();
    await demo?.stop();
  }
}
