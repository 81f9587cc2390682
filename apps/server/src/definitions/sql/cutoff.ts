import type { MetricDefinition } from '@readback/contracts';
import type { Node, RangeVar, SelectStmt } from 'libpg-query';
import type { Statement } from './statement';
import { asNode, namesOf, nodesOf, qualified, walk } from './tree';

type Rules = Pick<MetricDefinition, 'ingestion_time' | 'reference_tables'>;

/** Functions that make rows from their arguments alone. Any other in FROM may read tables out of sight. */
const ROW_MAKERS = /^(generate_series|generate_subscripts|unnest|string_to_table|regexp_\w+|jsonb?_\w+)$/;

function conjunctsOf(condition: Node | undefined): Node[] {
  const both = asNode('BoolExpr', condition);
  return both?.boolop === 'AND_EXPR' ? both.args!.flatMap(conjunctsOf) : condition ? [condition] : [];
}

class Reader {
  readonly faults = new Set<string>();
  held = 0;

  constructor(
    private readonly names: string[],
    private readonly rules: Rules,
  ) {}

  select({ withClause, larg, rarg, ...select }: SelectStmt, outer: string[]): void {
    const own = (withClause?.ctes ?? []).map((cte) => asNode('CommonTableExpr', cte)!);
    const ctes = [...outer, ...own.map(({ ctename }) => ctename!)];
    // Without RECURSIVE, a WITH query sees only those before it: its own name there is a table's.
    own.forEach((cte, at) => this.nested(cte, withClause!.recursive ? ctes : ctes.slice(0, outer.length + at)));
    for (const side of [larg, rarg]) if (side) this.select(side, ctes);
    const { fromClause = [], whereClause } = select;
    for (const item of fromClause) this.item(item, conjunctsOf(whereClause), fromClause.length === 1, ctes);
    this.nested(select, ctes);
  }

  private nested(tree: object, ctes: string[]): void {
    walk(tree, (key, value) => {
      if (key === 'SelectStmt') this.select(value as SelectStmt, ctes);
      return key !== 'SelectStmt';
    });
  }

  /** `filters` are the conditions that every row of this FROM item must meet to have any effect. */
  private item(item: Node, filters: Node[], alone: boolean, ctes: string[]): void {
    const join = asNode('JoinExpr', item);
    if (join) {
      // An outer join keeps the rows of its preserved side whatever ON says.
      const on = (side: string) =>
        join.jointype === 'JOIN_INNER' || join.jointype === side ? conjunctsOf(join.quals) : [];
      this.item(join.larg!, [...filters, ...on('JOIN_RIGHT')], false, ctes);
      this.item(join.rarg!, [...filters, ...on('JOIN_LEFT')], false, ctes);
    }
    const table = asNode('RangeVar', asNode('RangeTableSample', item)?.relation ?? item);
    if (table && (table.schemaname || !ctes.includes(table.relname!))) this.table(table, filters, alone);
    for (const call of asNode('RangeFunction', item)?.functions ?? []) {
      const name = qualified(asNode('FuncCall', asNode('List', call)?.items?.[0])?.funcname);
      if (name && !ROW_MAKERS.test(name)) this.faults.add(`the cutoff cannot be checked inside ${name}(): use a view`);
    }
  }

  private table({ schemaname, relname, alias }: RangeVar, filters: Node[], alone: boolean): void {
    const [name, label] = [[schemaname, relname].filter(Boolean).join('.'), alias?.aliasname ?? relname];
    const { ingestion_time, reference_tables } = this.rules;
    const holds = (filter: Node) => {
      const [column = '', owner] = this.boundedBy(filter).reverse();
      return ingestion_time.includes(column) && (owner === undefined ? alone : owner === label);
    };
    if (filters.some(holds)) this.held++;
    else if (!reference_tables.includes(name)) {
      this.faults.add(
        `ignores the cutoff on ${name}: add "and ${label}.${ingestion_time[0]} <= :cutoff" where it is read ` +
          "(the metric's ingestion_time names that column, and its reference_tables the tables that have none)",
      );
    }
  }

  /** The dotted name of the column in `column <= :cutoff`, however that is spelt. */
  private boundedBy(filter: Node): string[] {
    const { kind, name, lexpr, rexpr } = asNode('A_Expr', filter) ?? {};
    const operator = kind === 'AEXPR_OP' ? qualified(name) : '';
    const [column, bound] = /^<=?$/.test(operator) ? [lexpr, rexpr] : /^>=?$/.test(operator) ? [rexpr, lexpr] : [];
    const number = asNode('ParamRef', asNode('TypeCast', bound)?.arg ?? bound)?.number ?? 0;
    return this.names[number - 1] === 'cutoff' ? namesOf(asNode('ColumnRef', column)?.fields) : [];
  }
}

/** Why rows that arrive after the cutoff could change what a query gives: one reason for each table. */
export function cutoffFaults({ tree, names }: Statement, rules: Rules): string[] {
  const reader = new Reader(names, rules);
  reader.select(tree, []);
  if (reader.held === 0 && reader.faults.size === 0) return ['ignores the cutoff: it holds no table to :cutoff'];
  return [...reader.faults];
}

const UNREPEATABLE = /^(now|(clock|statement|transaction)_timestamp|timeofday|random\w*|gen_random_uuid|uuidv\d)$/;

/** Why a query could answer differently on the same rows. */
export function repeatFaults({ tree }: Statement): string[] {
  const calls = nodesOf('FuncCall', tree).map(({ funcname }) => qualified(funcname));
  const clocks = nodesOf('SQLValueFunction', tree).filter(({ op }) => /TIME|DATE/.test(op!));
  const unseeded = nodesOf('RangeTableSample', tree).some(({ repeatable }) => !repeatable);
  return [
    ...calls.filter((name) => UNREPEATABLE.test(name)).map((name) => `${name}()`),
    ...clocks.map(({ op }) => op!.replace(/^SVFOP_|_N$/g, '').toLowerCase()),
    ...(unseeded ? ['TABLESAMPLE without REPEATABLE'] : []),
  ].map((what) => `${what} would differ in a rerun: only the parameters and :cutoff may vary`);
}

/** Whether a query leaves rows out by sampling, or by a LIMIT other than that of a look-up for each row. */
export function samples({ tree }: Statement): boolean {
  let limited = false;
  walk(tree, (key, value) => {
    limited ||= key === 'limitCount' || key === 'limitOffset';
    return key !== 'SubLink' && !(key === 'RangeSubselect' && (value as { lateral?: boolean }).lateral);
  });
  return limited || nodesOf('RangeTableSample', tree).length > 0;
}
