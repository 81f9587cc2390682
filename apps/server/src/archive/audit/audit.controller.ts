import { Controller } from '@nestjs/common';
import { type AuditLine, DEFAULT_WORKSPACE, logRoutes, ReadbackError } from '@readback/contracts';
import { Places } from '../../http/places';
import { asReadbackError } from '../../http/problems';
import { type Call, Called, departure, Route } from '../../http/route';
import { takeOver } from '../../http/take-over';
import { Commits } from '../../views/commits';
import { Auditor } from './auditor';

/** The latest progress is sent this often, which also keeps proxies from closing the connection. */
const PROGRESS_MS = 500;

@Controller()
export class AuditController {
  /** An audit holds one of the write path's connections. */
  private readonly places = new Places('audits', { all: 2, workspace: 1 });

  constructor(
    private readonly auditor: Auditor,
    private readonly commits: Commits,
  ) {}

  @Route(logRoutes.audit)
  audit(@Called() call: Call<typeof logRoutes.audit>): Promise<void> {
    return this.places.hold(call.caller.workspace, () => this.answer(call));
  }

  private async answer({ caller, reply }: Call<typeof logRoutes.audit>): Promise<void> {
    const isOperator = caller.workspace === DEFAULT_WORKSPACE && caller.role === 'admin';
    const gone = departure({ reply });
    const response = takeOver(reply, { 'content-type': 'application/jsonl; charset=utf-8' });
    let line: AuditLine = { progress: { workspace: caller.workspace, part: 'ledger', done: 0 } };
    const send = () => response.write(`${JSON.stringify(line)}\n`);
    const timer = setInterval(send, PROGRESS_MS);
    line = await this.auditor
      .audit(isOperator ? undefined : caller.workspace, (progress) => {
        if (gone.aborted || this.commits.stopping) throw new ReadbackError('unavailable', 'the server is stopping');
        line = { progress };
      })
      .then(
        (reports) => ({ reports }),
        (error: unknown) => ({ error: asReadbackError(error).message }),
      );
    clearInterval(timer);
    send();
    response.end();
  }
}
