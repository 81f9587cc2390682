import { canonical, sha256 } from '@readback/proof';

/** Claims of which each cites the one before, with the ids that they will have when this observer publishes them. */
export function chainOf(length: number, workspace: string, publisher: string) {
  const ids: string[] = [];
  const items = Array.from({ length }, (_, at) => {
    const event = { type: 'claim', summary: `step ${at}`, ...(at > 0 && { cites: [{ event: ids[at - 1]! }] }) };
    ids.push(sha256(canonical({ workspace, publisher, role: 'observer', event })));
    return event;
  });
  return { ids, items };
}
