import { Controller } from '@nestjs/common';
import { evidenceRoutes } from '@readback/contracts';
import { readBytes } from '../http/body';
import { type Call, Called, Route } from '../http/route';
import { Ingest } from './ingest';
import { envelopeOfMessage } from './message';

@Controller()
export class IngestController {
  constructor(private readonly ingest: Ingest) {}

  @Route(evidenceRoutes.publish)
  async publish(@Called() call: Call<typeof evidenceRoutes.publish>) {
    const { headers } = call.request;
    const envelope = envelopeOfMessage(headers, await readBytes(call));
    const { answer, queued } = await this.ingest.publish(
      call.caller,
      envelope,
      /\brespond-async\b/i.test(String(headers.prefer)),
    );
    if (queued) call.reply.code(202);
    return answer;
  }
}
