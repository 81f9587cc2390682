import { Controller } from '@nestjs/common';
import { ReadbackError, type RouteSpec } from '@readback/contracts';
import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { z } from 'zod';
import { type Call, Called, Route } from '../http/route';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const MEDIA_TYPES: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };
const BUILT = new URL('web/', import.meta.url);

const page = { method: 'GET', path: '/', permission: 'public', summary: 'The console', answer: 'text/html' } as const;
const asset = {
  ...page,
  path: '/console/:file',
  summary: 'A file of the console',
  params: z.object({ file: z.string() }),
  answer: 'text/plain',
} as const satisfies RouteSpec;

/** The built console. Its pages differ only in the fragment, so `/` is the one document. */
@Controller()
export class ConsoleController {
  @Route(page)
  page(@Called() { reply }: Call) {
    reply.type('text/html; charset=utf-8').headers({
      'content-security-policy': POLICY,
      'cross-origin-opener-policy': 'same-origin',
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-cache',
    });
    return readFile(new URL('index.html', BUILT));
  }

  @Route(asset)
  async asset(@Called() { params: { file }, reply }: Call<typeof asset>) {
    const folder = new URL('console/', BUILT);
    if (!(await readdir(folder)).includes(file)) throw new ReadbackError('not_found', 'the console has no such file');
    // A file's name holds the hash of its content.
    reply.type(`${MEDIA_TYPES[extname(file)]}; charset=utf-8`).header('cache-control', 'max-age=31536000, immutable');
    return readFile(new URL(file, folder));
  }
}
