import { messageOf, PACKET_LIMITS, unstorable } from '@readback/contracts';
import type { ScanToken, SelectStmt } from 'libpg-query';
import { Refusal } from './refusal';
import { asNode, nodesOf, walk } from './tree';

/** SQL that PostgreSQL's parser has read as one SELECT that neither writes nor locks, or as one expression. */
export interface Statement {
  /** The text around the parameters: one part more than there are `names`. */
  parts: string[];
  /** Each `:name` in turn. In the tree, `$1` is the first. */
  names: string[];
  tree: SelectStmt;
}

/** Of the parse tree, so that walking it cannot exhaust the stack. */
const MAX_DEPTH = 1_000;
const WRITES = /^(Insert|Update|Delete|Merge)Stmt$/;

const malformed = (text: string) => new Refusal('invalid_request', 'syntax', text);

/** The parser is a megabyte of WebAssembly, which a server that measures nothing never loads. */
async function withParser<T>(work: (parser: typeof import('libpg-query')) => Promise<T>): Promise<T> {
  return work(await import('libpg-query')).catch((error: unknown) => {
    throw malformed(`not valid SQL: ${messageOf(error)}`);
  });
}

/** A colon that touches an operand, as in `a[1:n]`, starts no parameter. */
const startsParameter = (colon: ScanToken, before?: ScanToken, after?: ScanToken) =>
  colon.text === ':' &&
  after?.start === colon.end &&
  /^[a-z_]\w*$/i.test(after.text) &&
  !(before?.end === colon.start && /[\w)\]'"]$/.test(before.text));

/** Cuts a text at its parameters, and drops the semicolons that end it. */
async function split(sql: string): Promise<Omit<Statement, 'tree'>> {
  if (sql.length > PACKET_LIMITS.sqlCharacters)
    throw new Refusal('too_large', 'max_length', `the SQL is longer than ${PACKET_LIMITS.sqlCharacters} characters`);
  if (/[\0\p{Cs}]/u.test(sql)) throw malformed('the SQL holds a NUL or half a surrogate pair');
  if (!/\S/.test(sql)) throw malformed('the SQL is empty');
  const tokens = (await withParser(({ scan }) => scan(sql))).tokens.filter((token) => !/COMMENT/.test(token.tokenName));
  const bytes = Buffer.from(sql);
  const end = tokens[tokens.findLastIndex(({ text }) => text !== ';')]?.end;
  if (end === undefined) throw malformed('the SQL is empty');
  const [parts, names]: [string[], string[]] = [[], []];
  let from = tokens.find(({ text }) => text !== ';')!.start;
  tokens.forEach((token, at) => {
    if (token.tokenName === 'PARAM') throw malformed(`${token.text} has no value: a parameter is written :name`);
    const next = tokens[at + 1];
    if (!startsParameter(token, tokens[at - 1], next)) return;
    parts.push(bytes.toString('utf8', from, token.start));
    names.push(next!.text);
    from = next!.end;
  });
  return { parts: [...parts, bytes.toString('utf8', from, end)], names };
}

/** The text, with what `placeholder` gives in the place of each parameter. It ends in no comment. */
export const render = (
  { parts, names }: Omit<Statement, 'tree'>,
  placeholder: (name: string, at: number) => string,
): string => parts.map((part, at) => (at === 0 ? part : placeholder(names[at - 1]!, at - 1) + part)).join('');

async function read(sql: string, prefix: string): Promise<Statement> {
  const cut = await split(sql);
  const text = prefix + render(cut, (_, at) => `($${at + 1})`);
  const { stmts = [] } = await withParser(({ parse }) => parse(text));
  const tree = stmts.length === 1 ? asNode('SelectStmt', stmts[0]!.stmt) : undefined;
  if (!tree) throw new Refusal('forbidden', 'single_select', 'only one SELECT statement is allowed');
  if (unstorable(tree, MAX_DEPTH)) throw malformed('the SQL is nested too deeply');
  walk(tree, (key) => {
    if (WRITES.test(key)) throw new Refusal('forbidden', 'no_writes', 'a WITH clause may not write');
    if (key === 'intoClause') throw new Refusal('forbidden', 'no_writes', 'SELECT INTO writes a table');
    if (key === 'lockingClause') throw new Refusal('forbidden', 'no_locks', 'FOR UPDATE and FOR SHARE lock rows');
  });
  return { ...cut, tree };
}

/** Throws a Refusal. */
export const readSelect = (sql: string): Promise<Statement> => read(sql, '');

/** Throws a Refusal. An expression reads no table of its own. */
export async function readExpression(sql: string): Promise<Statement> {
  const statement = await read(sql, 'select ');
  const { targetList = [], limitOption, op, ...clauses } = statement.tree;
  if (targetList.length !== 1 || asNode('ResTarget', targetList[0])?.name || Object.keys(clauses).length > 0)
    throw malformed('must be one expression, with no alias or clause');
  if (nodesOf('RangeVar', targetList).length > 0) throw malformed("must read no table: join it in the metric's rows");
  return statement;
}
