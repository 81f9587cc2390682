import { isObject, type Json } from '@readback/contracts';
import type { Input } from '../input/open-input';
import { readJson } from '../input/read-json';

export interface FileItem {
  item: Json;
  /** Its position among all of the file's items, from 0. */
  index: number;
  /** Of the item, or of the batch that holds it. */
  line: number;
  /** The way to it from that line's value, such as `items[3]`. */
  path?: string;
  offset: number;
}

function batchOf(value: Json) {
  if (!isObject(value)) return undefined;
  const { agent, items, ...others } = value;
  return Array.isArray(items) && Object.keys(others).length === 0 ? { agent, items } : undefined;
}

/** The items of a file in any shape that `POST /v1/evidence` takes. */
export async function* readItems(input: Input): AsyncGenerator<FileItem, void> {
  let index = 0;
  for await (const { value, line, offset, index: element } of readJson(input)) {
    const batch = element === undefined ? batchOf(value) : undefined;
    if (!batch) {
      yield { item: value, index: index++, line, offset, path: element === undefined ? undefined : `[${element}]` };
      continue;
    }
    for (const [at, item] of batch.items.entries()) {
      if (isObject(item) && batch.agent !== undefined) item.agent ??= batch.agent;
      yield { item, index: index++, line, offset, path: `items[${at}]` };
    }
  }
  if (index === 0) throw new Error(`${input.name} holds no items`);
}
