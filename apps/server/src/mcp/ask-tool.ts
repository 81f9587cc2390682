import { Injectable } from '@nestjs/common';
import { ITEMS, type JsonObject, questionRoutes, ReadbackError, validate } from '@readback/contracts';
import { z } from 'zod';
import { Ingest } from '../ingest/ingest';
import { Questions } from '../questions/questions';
import { McpTools } from './tools';

const ASK = `Ask a person to decide something that you may not or cannot decide, and wait for the answer.
Ask one specific question, and cite the evidence that the person needs: ids that evidence_ingest or evidence_search gave you (of a claim that has derived_from, cite that id), artifacts or URLs. A question without evidence is rejected.
If status is still "open", call again with the same arguments to keep waiting: the question is asked only once. "timed_out" is not a yes. To ask the same words anew, give a new idempotency_key.`;

const { question, evidence, choices, recipient, timeout_ms, idempotency_key } = ITEMS.question.shape;

/** The default is well within the minute after which MCP clients give a call up. */
const waiting = z.object({
  wait: questionRoutes.get.query.shape.wait.prefault('25s').describe('How long this call waits for the answer.'),
});

const advertised = waiting.extend({
  question,
  evidence: evidence.describe('Each has one of event (the id of a claim or other event), artifact and url.'),
  choices: choices.describe('The answers that may be given. Without it the answer is free text.'),
  recipient: recipient.describe('Whom the question is for.'),
  timeout_ms: timeout_ms.describe('After this long the question takes no answer.'),
  run: z.string().optional().describe('The id of the conversation or job.'),
  scope_key: z.string().optional(),
  idempotency_key,
});

@Injectable()
export class AskTool {
  constructor(tools: McpTools, ingest: Ingest, questions: Questions) {
    tools.add({
      name: 'ask',
      description: ASK,
      permission: 'gather',
      input: z.custom<JsonObject>(),
      advertised,
      async run({ wait, ...fields }, { caller, departure }) {
        const waitMs = validate(waiting, { wait }).wait!;
        const { answer, queued } = await ingest.publish(caller, { items: [{ ...fields, type: 'question' }] });
        const [refused] = answer.rejected;
        if (refused) throw new ReadbackError(refused.code, refused.message);
        const { id, duplicate } = answer.accepted[0]!;
        return queued
          ? { id, status: 'open' }
          : { ...(await questions.closed(caller, id, waitMs, departure())), duplicate };
      },
    });
  }
}
