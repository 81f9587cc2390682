// Bundles a TypeScript program and runs it: node tools/run-ts.mjs FILE [ARGS...]
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundle } from './bundle.mjs';

const [entry] = process.argv.splice(2, 1);
const outdir = resolve('.cache/run', entry.replaceAll(/\W/g, '-'));
await bundle({ entryPoints: { main: entry }, outdir });
await import(pathToFileURL(`${outdir}/main.js`).href);
