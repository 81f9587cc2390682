import type { Overview, overviewRoutes, QueryInput, Status, StatusTally } from '@readback/contracts';
import type { Readback } from '@readback/sdk';

type Get = typeof overviewRoutes.get;

export const readOverview = (client: Readback, query: QueryInput<Get>): Promise<Overview> =>
  client.call<Get>({ method: 'GET', path: '/v1/overview' }, { query });

/** The order in which statuses are always shown: what needs attention first. */
export const SHOWN: Status[] = ['contradicted', 'uncertain', 'supported', 'unchecked'];

export const totalOf = (tally: StatusTally): number => SHOWN.reduce((total, status) => total + tally[status], 0);

export const tallyText = (tally: StatusTally): string =>
  SHOWN.flatMap((status) => (tally[status] > 0 ? `${tally[status]} ${status}` : [])).join(', ') || 'no claims';
