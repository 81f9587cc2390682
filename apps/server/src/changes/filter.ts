import type { changeRoutes, Claim, LedgerEvent, QueryOf } from '@readback/contracts';
import { passes } from '../schema/conditions';

export type Filter = QueryOf<typeof changeRoutes.stream>;

export const wantsEntries = ({ only, status, level, finding, control, entity }: Filter): boolean =>
  only !== 'grade' && (status ?? level ?? finding ?? control ?? entity) === undefined;

export const wantsGrades = ({ only, type }: Filter): boolean => only !== 'entry' && type === undefined;

const inScope = (said: Claim | LedgerEvent, filter: Filter) =>
  (['run', 'scope_key', 'agent', 'source_type'] as const).every((field) => passes(said[field], filter[field]));

export const entryFits = (event: LedgerEvent, filter: Filter): boolean =>
  inScope(event, filter) && passes(event.type, filter.type);

export const gradeFits = (claim: Claim, filter: Filter): boolean =>
  inScope(claim, filter) &&
  (['status', 'level', 'entity'] as const).every((field) => passes(claim[field], filter[field])) &&
  passes(claim.control?.id, filter.control) &&
  (filter.finding === undefined || claim.findings.some(({ code }) => code === filter.finding));
