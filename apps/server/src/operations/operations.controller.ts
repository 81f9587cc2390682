import { Controller } from '@nestjs/common';
import { DEFAULT_WORKSPACE, ReadbackError, type RouteSpec } from '@readback/contracts';
import { Database } from '@readback/platform';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { type Call, Called, Route } from '../http/route';
import { Stream } from '../stream/stream';
import { Commits } from '../views/commits';
import { Metrics } from '../telemetry/metrics';
import { Api } from './openapi';

const open = (path: string, summary: string, answer: RouteSpec['answer']) =>
  ({ method: 'GET', permission: 'public', path, summary, answer }) as const;
const status = z.object({ status: z.literal('ok') });

const DOCS_FILES = {
  'swagger-ui.css': 'text/css',
  'swagger-ui-bundle.js': 'text/javascript',
  'start.js': 'text/javascript',
};
const docsFile = {
  ...open('/docs/:file', 'A file of the reference page', 'text/plain'),
  params: z.object({ file: z.enum(Object.keys(DOCS_FILES) as (keyof typeof DOCS_FILES)[]) }),
};
const DOCS_POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";
const built = (file: string) => readFile(new URL(`docs/${file}`, import.meta.url));

/** Served by every process, whatever its roles. */
@Controller()
export class OperationsController {
  private document?: object;

  constructor(
    private readonly database: Database,
    private readonly stream: Stream,
    private readonly commits: Commits,
    private readonly metrics: Metrics,
    private readonly api: Api,
  ) {}

  @Route(open('/healthz', 'The process is alive', status))
  health() {
    return { status: 'ok' };
  }

  @Route(open('/readyz', 'The process can do its work', status))
  async ready() {
    if (this.commits.stopping) throw new ReadbackError('unavailable', 'the server is stopping');
    const [opened] = await Promise.all([
      this.database.query('select from workspaces where name = $1', [DEFAULT_WORKSPACE]),
      this.stream.check(),
    ]);
    if (opened.length === 0) throw new ReadbackError('unavailable', 'no projector has opened the first workspace yet');
    return { status: 'ok' };
  }

  @Route(open('/metrics', 'Prometheus metrics', 'text/plain'))
  scrape(@Called() { reply }: Call) {
    reply.type(this.metrics.registry.contentType);
    return this.metrics.registry.metrics();
  }

  @Route(open('/openapi.json', 'This API as an OpenAPI document', z.looseObject({})))
  openapi() {
    return (this.document ??= this.api.document());
  }

  @Route(open('/docs', 'This API as a page', 'text/html'))
  docs(@Called() { reply }: Call) {
    reply.type('text/html; charset=utf-8').header('content-security-policy', DOCS_POLICY);
    return built('index.html');
  }

  @Route(docsFile)
  docsFile(@Called() { params, reply }: Call<typeof docsFile>) {
    reply.type(`${DOCS_FILES[params.file]}; charset=utf-8`);
    return built(params.file);
  }
}
