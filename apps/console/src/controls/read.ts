import type { ControlDefinition } from '@readback/contracts';
import { gather, useRead } from '../shell/reads';

export interface ControlVersion {
  id: string;
  version: number;
  definition: ControlDefinition;
  entry: string;
  recorded_at: string;
  publisher: string;
}

/** Every version of one control, or of all, in the order that they were applied. */
export const useControls = (id?: string, enabled?: boolean) =>
  useRead(
    ['controls', id],
    async (client, moment) => {
      const versions = await gather(client.definitions({ ...moment, id, history: true }));
      return versions.filter(({ kind }) => kind === 'control') as ControlVersion[];
    },
    enabled,
  );
