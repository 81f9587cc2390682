import { Controller } from '@nestjs/common';
import { logRoutes } from '@readback/contracts';
import { pipeline } from 'node:stream/promises';
import { Places } from '../http/places';
import { type Call, Called, Route } from '../http/route';
import { takeOver } from '../http/take-over';
import { logFailure } from '../telemetry/log';
import { Moments } from '../moments/moments';
import { LogKeys } from './log-keys';
import { Proofs } from './proofs';

type Routes = typeof logRoutes;

const TEXT = 'text/plain; charset=utf-8';
const LINES = 'application/jsonl; charset=utf-8';

@Controller()
export class LogController {
  /** Each export holds a page of entries in memory. */
  private readonly exports = new Places('exports', { all: 32, workspace: 16 });

  constructor(
    private readonly proofs: Proofs,
    private readonly keys: LogKeys,
    private readonly moments: Moments,
  ) {}

  @Route(logRoutes.key)
  key(@Called() { caller, reply }: Call<Routes['key']>) {
    reply.type(TEXT);
    return this.keys.verifierKey(caller.workspace);
  }

  @Route(logRoutes.checkpoint)
  async checkpoint(@Called() { caller, query, reply }: Call<Routes['checkpoint']>) {
    const checkpoint = await this.proofs.checkpoint(await this.moments.of(caller.workspace, query));
    reply.type(TEXT);
    return checkpoint;
  }

  @Route(logRoutes.consistency)
  async consistency(@Called() { caller, query }: Call<Routes['consistency']>) {
    return this.proofs.consistency(await this.moments.of(caller.workspace, query), query.from, query.to);
  }

  @Route(logRoutes.receipt)
  async receipt(@Called() { caller, params, query }: Call<Routes['receipt']>) {
    return this.proofs.receipt(caller, await this.moments.of(caller.workspace, query), query, params.id);
  }

  @Route(logRoutes.export)
  export(@Called() { caller, query, reply }: Call<Routes['export']>) {
    return this.exports.hold(caller.workspace, async () => {
      const moment = await this.moments.of(caller.workspace, query);
      const text = this.proofs.export(moment, await this.proofs.checkpoint(moment));
      // A failure cuts the connection, so that no client takes a part for the whole.
      await pipeline(text, takeOver(reply, { 'content-type': LINES })).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') logFailure('an export failed', error);
      });
    });
  }
}
