import { Controller } from '@nestjs/common';
import { evidenceRoutes } from '@readback/contracts';
import { decodeText, readBytes } from '../http/body';
import { type Call, Called, Route } from '../http/route';
import { parseEnvelope } from './envelope';
import { Ingest } from './ingest';

@Controller()
export class IngestController {
  constructor(private readonly ingest: Ingest) {}

  @Route(evidenceRoutes.publish)
  async publish(@Called() call: Call<typeof evidenceRoutes.publish>) {
    const { headers } = call.request;
    const envelope = parseEnvelope(decodeText(await readBytes(call)), headers['content-type']);
    const { answer, queued } = await this.ingest.publish(
      call.caller,
      envelope,
      /\brespond-async\b/i.test(String(headers.prefer)),
    );
    if (queued) call.reply.code(202);
    return answer;
  }
}
