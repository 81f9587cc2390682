// Builds dist/: the command, the server and the demo that it loads, the console, and the files that the server serves.
import { chmod, cp, rm } from 'node:fs/promises';
import { build as buildPages } from 'vite';
import { bundle } from './bundle.mjs';

await rm('dist', { recursive: true, force: true });
const programs = bundle({
  entryPoints: {
    readback: 'apps/cli/src/main.ts',
    server: 'apps/server/src/main.ts',
    demo: 'examples/bank/demo.ts',
  },
  outdir: 'dist',
});
await Promise.all([programs, buildPages({ configFile: 'apps/console/vite.config.mjs', configLoader: 'native' })]);
await chmod('dist/readback.js', 0o755);
for (const file of ['swagger-ui.css', 'swagger-ui-bundle.js']) {
  await cp(`node_modules/swagger-ui-dist/${file}`, `dist/docs/${file}`);
}
await cp('apps/server/assets/docs', 'dist/docs', { recursive: true });
