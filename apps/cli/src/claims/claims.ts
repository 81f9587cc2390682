import type { ClaimQuery } from '@readback/sdk';
import { connect } from '../connect';
import { type ListOptions, queryOf } from '../options';
import { printList } from '../output/listing';
import { clipped } from '../output/table';
import { print, printJson } from '../output/terminal';
import { detailsOf, findingCodes } from './describe-claim';

export interface OneClaimOptions extends ListOptions {
  history?: boolean;
  verify?: boolean;
}

export function listClaims(options: ListOptions): Promise<void> {
  const { claims } = connect();
  return printList((query: ClaimQuery) => claims.list(query), options, {
    noun: 'claims',
    head: ['status', 'level', 'findings', 'said', 'tested', 'id'],
    row: (claim) => [
      claim.status + (claim.superseded_by.length > 0 ? ' (superseded)' : '') + (claim.stale ? ' (stale)' : ''),
      claim.level,
      findingCodes(claim).join() || undefined,
      clipped(claim.summary),
      clipped(claim.assertion),
      claim.id,
    ],
  });
}

export async function showClaim(id: string, { json, history, verify, ...rest }: OneClaimOptions): Promise<void> {
  const { claims } = connect();
  if (history) {
    const grades = (query: { cursor?: string }) => claims.history(id, query);
    return printList(
      grades,
      { ...rest, json, all: true },
      {
        noun: 'grades',
        head: ['seq', 'graded', 'status', 'level', 'findings'],
        row: (claim) => [
          claim.graded_seq,
          claim.graded_at,
          claim.status,
          claim.level,
          findingCodes(claim).join() || undefined,
        ],
      },
    );
  }
  const claim = await (verify ? claims.verify(id, queryOf(rest)) : claims.get(id, queryOf(rest)));
  if (json) printJson(claim);
  else print(...detailsOf(claim));
}
