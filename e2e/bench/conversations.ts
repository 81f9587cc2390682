import type { ControlInput } from '@readback/contracts';
import { CONTROL, generate } from './events';

/** For the ways in that carry no claims: each conversation's last turn makes one. */
export const SAYING = {
  ...CONTROL,
  claims_from: { says: ['(?P<entity>card_\\w+) has been blocked'] },
} satisfies ControlInput;

export interface Conversation {
  id: string;
  asked: string;
  /** The JSON of the call's arguments and of its output. */
  input: string;
  output: string;
  said: string;
}

/** The content of `generate`'s runs, for other formats to carry. */
export function conversations(count: number): Conversation[] {
  const events = generate(4 * count).map((text) => JSON.parse(text) as Record<string, string>);
  return Array.from({ length: count }, (_, n) => {
    const [turn, action, result, claim] = events.slice(4 * n, 4 * n + 4);
    return {
      id: turn!.run!,
      asked: turn!.text!,
      input: JSON.stringify(action!.arguments),
      output: JSON.stringify(result!.output),
      said: `${claim!.entity} has been blocked. ${claim!.summary}`,
    };
  });
}
