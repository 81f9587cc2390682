import type { ItemInput } from '@readback/contracts';
import { canonical, sha256 } from '@readback/proof';
import type { Translation } from '../translation';
import type { Conversation } from './conversation';
import type { Step } from './step';

export interface RunOptions {
  agent?: string;
  /** When the conversation took place. Without it, its events are `undated`. */
  at?: string;
  /** A name for the run, in place of the one made from its content. */
  run?: string;
}

export interface TranslatedRun extends Translation {
  run: string;
  /** The hash of the conversation, which the `metadata` of its first item holds too. */
  digest: string;
  /**
   * The `run_end`, to publish only once every one of `items` is in the ledger: it lets the grader say that a call was
   * never made. Absent if a call may be missing from `items`.
   */
  end?: ItemInput<'run_end'>;
}

const RUN_HASH_DIGITS = 24;
const PLAIN_LABEL = /^[\w.:-]{1,64}$/;

function runName({ task_id, trial, ...ids }: Conversation['labels'], digest: string): string {
  const words = task_id ? ['task', task_id, ...(trial ? ['trial', trial] : [])] : Object.values(ids).slice(0, 1);
  const label = words.join('-');
  return `${PLAIN_LABEL.test(label) ? label : 'chat'}-${digest.slice(0, RUN_HASH_DIGITS)}`;
}

/**
 * One conversation as one run. Each text is a turn. Calls made together share a turn of their own, with no text, so
 * that words written before a call come before it, and only parallel calls tie.
 */
export function translateConversation(conversation: Conversation, options: RunOptions = {}): TranslatedRun {
  const { messages, preamble, labels } = conversation;
  const { agent, at } = options;
  // All that shapes an event is in the hash, or one run could hold two versions of a call.
  const digest = sha256(
    canonical({ steps: [...(preamble.length > 0 ? [preamble] : []), ...messages], labels, agent, at }),
  );
  const run = options.run ?? runName(labels, digest);
  const common = { run, agent, ...(at ? { event_ts: at } : { undated: true }) };
  const out: TranslatedRun = { run, digest, items: [], unused: [], skipped: [] };

  const unanswered = new Map<string | undefined, { turn: number; callIds: string[]; next: number }>();
  let turn = 0;
  let calls = 0;
  let calling = false;

  const take = (step: Step, where: string): void => {
    switch (step.kind) {
      case 'text':
        calling = false;
        out.items.push({ type: 'turn', ...common, turn: ++turn, role: step.role, text: step.text });
        return;
      case 'call': {
        if (!calling) out.items.push({ type: 'turn', ...common, turn: ++turn, role: 'assistant', text: '' });
        calling = true;
        const call_id = `${step.id ?? 'call'}#${++calls}`;
        // An id that a later turn uses again no longer means the earlier call.
        if (unanswered.get(step.id)?.turn !== turn) unanswered.set(step.id, { turn, callIds: [], next: 0 });
        unanswered.get(step.id)!.callIds.push(call_id);
        out.items.push({ type: 'action', ...common, turn, call_id, name: step.name, arguments: step.arguments });
        return;
      }
      case 'result': {
        calling = false;
        const waiting = unanswered.get(step.id);
        const call_id = waiting?.callIds[waiting.next++];
        if (call_id) out.items.push({ type: 'result', ...common, call_id, ok: step.ok, output: step.output });
        else out.unused.push({ where, reason: `a tool result answers no call (${step.id ?? 'it has no id'})` });
        return;
      }
      case 'skipped':
        out.skipped.push(step.what);
        return;
      case 'unreadable':
        out.unused.push({ where, reason: step.reason });
    }
  };
  for (const step of preamble) take(step, 'system prompt');
  for (const [index, steps] of messages.entries()) {
    calling &&= steps[0]?.kind === 'call' && steps[0].alongside === true;
    for (const step of steps) take(step, `message ${index + 1}`);
  }

  if (out.items[0]) out.items[0].metadata = { ...labels, conversation_sha256: digest };
  if (conversation.whole && out.unused.length === 0) out.end = { type: 'run_end', ...common };
  return out;
}
