// Builds dist/: the command, the server and the demo that it loads, the console, and the files that the server serves.
import { chmod, cp, rm } from 'node:fs/promises';
import { build as buildPages } from 'vite';
import { bundle } from './bundle.mjs';
import { writeNotices } from './notices.mjs';

await rm('dist', { recursive: true, force: true });
const programs = bundle({
  entryPoints: {
    readback: 'apps/cli/src/main.ts',
    server: 'apps/server/src/main.ts',
    demo: 'examples/bank/demo.ts',
  },
  outdir: 'dist',
  metafile: true,
});
const pages = buildPages({ configFile: 'apps/console/vite.config.mjs', configLoader: 'native' });
const [{ metafile }, { output }] = await Promise.all([programs, pages]);
await chmod('dist/readback.js', 0o755);
for (const file of ['swagger-ui.css', 'swagger-ui-bundle.js']) {
  await cp(`node_modules/swagger-ui-dist/${file}`, `dist/docs/${file}`);
}
await cp('apps/server/assets/docs', 'dist/docs', { recursive: true });
writeNotices('dist', [
  ...Object.keys(metafile.inputs),
  ...output.flatMap((chunk) => chunk.moduleIds ?? []),
  'node_modules/swagger-ui-dist',
]);
