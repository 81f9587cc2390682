import { Injectable } from '@nestjs/common';
import {
  type BodyOf,
  type EventOf,
  type Exploration,
  isoTime,
  type JsonObject,
  type packetRoutes,
} from '@readback/contracts';
import type { Publisher } from '@readback/domain';
import { canonical, sha256 } from '@readback/proof';
import { Refusal } from '../definitions/sql/refusal';
import { admit, type Admitted, notAllowed } from './admit';
import { ALLOWED_FUNCTIONS } from './allowed-functions';
import { present } from './recordings';
import { labelsOf, requesterOf, Requests } from './requests';
import type { Snapshot } from './source';
import { Sources } from './sources';

const EXPLORE_LIMITS = { planCost: 1_000_000, timeoutMs: 10_000, rows: 1_000 };

const POWERFUL = `select from pg_catalog.pg_roles where pg_catalog.pg_has_role(session_user, oid, 'member')
  and (rolsuper or rolname in ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')) limit 1`;

// An extension may overload a name, as citext does `max`. Columns are often named like the casts `name` and `text`,
// so a field may share its name with an immutable function of PostgreSQL's own.
const HIDDEN_CALLS = `select proname from pg_catalog.pg_proc p, lateral (
    select pronamespace = 'pg_catalog'::regnamespace as own, pronargs >= 1 and pronargs - pronargdefaults <= 1 as unary
  ) kind
  where proname = any ($1::name[] || $2::name[]) and pg_catalog.pg_function_is_visible(oid) and case
    when proname <> all ($3::name[]) then unary and not (own and provolatile = 'i')
    else not own and not exists (
      select from pg_catalog.pg_depend where classid = 'pg_catalog.pg_proc'::regclass and objid = p.oid and deptype = 'e')
  end limit 1`;

async function checkSource(snapshot: Snapshot, { functions, fields }: Admitted): Promise<void> {
  if ((await snapshot.query('the role', POWERFUL)).rows.length > 0) {
    const text = "the source's role is a superuser, or can act as one: give it a role that can only read";
    throw new Refusal('forbidden', 'no_superuser', text);
  }
  const { rows } = await snapshot.query<{ proname: string }>('the functions', HIDDEN_CALLS, [
    functions,
    fields,
    [...ALLOWED_FUNCTIONS],
  ]);
  if (rows[0]) throw notAllowed(`${rows[0].proname} may name a function of the source that`);
}

async function run(snapshot: Snapshot, { text }: Admitted) {
  const { planCost, rows: maxRows } = EXPLORE_LIMITS;
  const explained = await snapshot.query<{ 'QUERY PLAN': [{ Plan: { 'Total Cost': number } }] }>(
    'the query',
    `explain (format json) select * from (${text}) explored`,
  );
  const plan_cost = explained.rows[0]!['QUERY PLAN'][0].Plan['Total Cost'];
  if (plan_cost > planCost)
    throw new Refusal('too_large', 'plan_cost', `the plan costs ${Math.ceil(plan_cost)}, and the limit is ${planCost}`);

  const { fields } = await snapshot.query('the query', `select * from (${text}) explored limit 0`);
  const columns = fields.map(({ name }) => name);
  const twice = columns.find((name, at) => columns.indexOf(name) < at);
  if (twice !== undefined)
    throw new Refusal('invalid_request', 'syntax', `two columns are named ${twice}: rename one with AS`);
  const rows = await snapshot.json('the query', text, [], maxRows + 1);
  if (rows.length > maxRows)
    throw new Refusal('too_large', 'max_rows', `the query gives more than ${maxRows} rows: aggregate, or add a LIMIT`);
  return { as_of: isoTime(await snapshot.now()), plan_cost, columns, rows };
}

/** Ad hoc SQL. The parser, the source's catalog, a read-only snapshot and the role's own rights each stand in its way. */
@Injectable()
export class Explorer {
  constructor(
    private readonly sources: Sources,
    private readonly requests: Requests,
  ) {}

  async explore(by: Publisher, request: BodyOf<typeof packetRoutes.explore>): Promise<Exploration> {
    let rows: JsonObject[] = [];
    const work = async (): Promise<EventOf<'exploration'>> => {
      const source = this.sources.explorable(by.workspace, request.source);
      const admitted = await admit(request.sql);
      const { rows: found, ...about } = await source.read(EXPLORE_LIMITS.timeoutMs, 'UTC', async (snapshot) => {
        await checkSource(snapshot, admitted);
        return run(snapshot, admitted);
      });
      rows = found;
      return {
        type: 'exploration',
        ...labelsOf(request),
        exploratory: true,
        source: source.name,
        sql: request.sql,
        ...about,
        row_count: rows.length,
        rows_sha256: sha256(canonical(rows)),
        requested_by: requesterOf(by),
      };
    };
    return { ...present(await this.requests.record(by, { type: 'exploration', ...request }, work)), rows };
  }
}
