import { Controller, UseFilters } from '@nestjs/common';
import { intakeRoutes, LIMITS, ReadbackError } from '@readback/contracts';
import { traceResponse } from '@readback/formats';
import { readBytes } from '../http/body';
import { type Call, Called, Route } from '../http/route';
import { encodingOf } from './encodings';
import { StatusFilter } from './status-filter';
import { Traces } from './traces';

@Controller()
@UseFilters(new StatusFilter())
export class TracesController {
  constructor(private readonly traces: Traces) {}

  @Route(intakeRoutes.traces)
  async export(@Called() call: Call<typeof intakeRoutes.traces>) {
    const encoding = encodingOf(call.request);
    if (!encoding) {
      const message = 'Content-Type must be application/x-protobuf or application/json';
      throw new ReadbackError('unsupported_media_type', message);
    }
    const request = encoding.request(await readBytes(call, LIMITS.otlpRequestBytes));
    const rejected = await this.traces.receive(call.caller, request);
    call.reply.type(encoding.mediaType);
    return encoding.response(traceResponse(rejected));
  }
}
