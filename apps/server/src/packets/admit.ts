import type { RangeVar } from 'libpg-query';
import { Refusal } from '../definitions/sql/refusal';
import { readSelect } from '../definitions/sql/statement';
import { namesOf, nodesOf, qualified, walk } from '../definitions/sql/tree';
import { ALLOWED_FUNCTIONS } from './allowed-functions';

/** An ad hoc SELECT that the parser has no objection to, and the names in it that only the source can resolve. */
export interface Admitted {
  text: string;
  /** Called without a schema, so a function of the source's own could answer to them. */
  functions: string[];
  /** After a dot, where PostgreSQL reads `x.f` as `f(x)` if `x` has no such column. */
  fields: string[];
}

/** The kinds of node that a query may have. A kind that a later PostgreSQL adds is refused until it is listed. */
const ALLOWED_NODES = new Set(
  `SelectStmt CommonTableExpr ResTarget ColumnRef A_Star A_Const A_Expr A_ArrayExpr A_Indirection A_Indices BoolExpr
  NullTest BooleanTest CaseExpr CaseWhen CoalesceExpr MinMaxExpr RowExpr SubLink TypeCast CollateClause FuncCall
  NamedArgExpr SQLValueFunction GroupingSet GroupingFunc SortBy WindowDef RangeVar RangeSubselect RangeFunction
  RangeTableSample JoinExpr List String Integer Float Boolean`.split(/\s+/),
);

const DESCRIBING = ['tables', 'columns', 'schemata'];

/** The catalogs show other sessions' queries, settings and stored passwords. */
const isSystem = ({ schemaname, relname }: RangeVar) =>
  schemaname === 'information_schema'
    ? !DESCRIBING.includes(relname!)
    : [schemaname, relname].some((name) => name?.startsWith('pg_'));

export const notAllowed = (what: string): Refusal =>
  new Refusal('forbidden', 'function_allow_list', `${what} is not on the allow-list`);

/** Throws a Refusal that names its rule. */
export async function admit(sql: string): Promise<Admitted> {
  const { parts, names, tree } = await readSelect(sql);
  if (names.length > 0) throw new Refusal('invalid_request', 'syntax', `:${names[0]} has no value`);
  walk(tree, (key) => {
    if (/^[A-Z]/.test(key) && !ALLOWED_NODES.has(key)) throw notAllowed(`the construct ${key}`);
  });

  const calls = nodesOf('FuncCall', tree).map(({ funcname }) => funcname!);
  const stranger = calls.map(qualified).find((name) => !ALLOWED_FUNCTIONS.has(name));
  if (stranger !== undefined) throw notAllowed(`the function ${stranger}`);
  const about = nodesOf('SQLValueFunction', tree).find(({ op }) => !/TIME|DATE/.test(op!));
  if (about) throw notAllowed(about.op!.replace('SVFOP_', '').toLowerCase());
  const operators = [
    ...nodesOf('A_Expr', tree).map(({ name }) => name),
    ...nodesOf('SubLink', tree).map(({ operName }) => operName),
    ...nodesOf('SortBy', tree).map(({ useOp }) => useOp),
  ];
  const foreign = operators.map(qualified).find((name) => name.includes('.'));
  if (foreign) throw notAllowed(`the operator ${foreign}`);
  const method = nodesOf('RangeTableSample', tree)
    .map(({ method }) => qualified(method))
    .find((name) => !/^(system|bernoulli)$/.test(name));
  if (method) throw notAllowed(`the sampling method ${method}`);
  const system = nodesOf('RangeVar', tree).find(isSystem);
  if (system) {
    const text = `${system.relname} is a system catalog: information_schema.columns describes the tables`;
    throw new Refusal('forbidden', 'no_system_catalogs', text);
  }

  return {
    text: parts[0]!,
    functions: calls.filter((name) => name.length === 1).map(qualified),
    fields: [
      ...nodesOf('ColumnRef', tree).flatMap(({ fields }) => namesOf(fields!.slice(1))),
      ...nodesOf('A_Indirection', tree).flatMap(({ indirection }) => namesOf(indirection)),
    ],
  };
}
