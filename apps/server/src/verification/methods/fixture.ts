import { isObject } from '@readback/contracts';
import type { Reading } from '@readback/domain';
import { readFile, stat } from 'node:fs/promises';
import type { Capability } from '../../config/config-file';
import { ABSENT, type Method, stateOf } from './method';

/** A file of states by entity. It is parsed again whenever it has changed. */
export function fixtureMethod({ file }: Capability<'fixture'>): Method {
  let known: { stamp: string; content: Promise<Reading> } | undefined;
  return {
    async read(entity) {
      const { ctimeNs, size, ino } = await stat(file, { bigint: true });
      const stamp = `${ctimeNs} ${size} ${ino}`;
      if (known?.stamp !== stamp) known = { stamp, content: readFile(file).then(stateOf) };
      const content = await known.content;
      if (!('state' in content) || !isObject(content.state)) {
        known = undefined;
        return { unknown: 'the fixture file is not a JSON object of states by entity' };
      }
      return Object.hasOwn(content.state, entity) ? { state: content.state[entity]! } : ABSENT;
    },
  };
}
