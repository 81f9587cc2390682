import type { Api } from '../testing/api';

/** Where each released version keeps its data set, in a folder named for it. */
export const VERSIONS = 'e2e/src/fixtures/versions';

/** What follows the clock, and wording, which a later version may improve. */
const UNPINNED = new Set(['watermark', 'stale', 'message', 'assertion', 'label']);

/** The answer to a GET, as far as every later version must repeat it. */
export async function answerTo(api: Api, path: string): Promise<unknown> {
  const { status, text, headers } = await api.request('GET', path);
  if (status !== 200) throw new Error(`GET ${path} answered ${status}: ${text}`);
  const isJson = headers.get('content-type')?.startsWith('application/json');
  return isJson ? JSON.parse(text, (key, value: unknown) => (UNPINNED.has(key) ? undefined : value)) : text;
}
