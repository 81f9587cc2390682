import { ERRORS } from '@readback/contracts';
import { startServer } from '../../e2e/src/testing/server';
import { choicesOf, fieldTable, type Schema, typeOf } from './fields';
import { code, codes, page, table } from './markdown';

type Content = Record<string, { schema: Schema }>;

interface Operation {
  summary: string;
  description: string;
  parameters: { name: string; in: string; required: boolean; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

type Paths = Record<string, Record<string, Operation>>;

/** The parameters that many calls take, which are described once. */
const COMMON = ['as_of', 'as_of_seq', 'view', 'limit', 'cursor'];

function queryOf({ parameters }: Operation): Schema {
  const query = parameters.filter((parameter) => parameter.in === 'query');
  // A query holds only text, so each of its numbers and flags also takes the form of a string.
  const typed = (schema: Schema) => ({ ...schema, anyOf: schema.anyOf?.slice(0, 1), type: [schema.type].flat()[0] });
  return {
    properties: Object.fromEntries(query.map(({ name, schema }) => [name, typed(schema)])),
    required: query.filter(({ required }) => required).map(({ name }) => name),
  };
}

/** A choice of shapes is too long to spell out here. */
const jsonShapeOf = (schema: Schema) => (choicesOf(schema).length === 1 && schema.required ? typeOf(schema) : 'JSON');

const shapeOf = (content: Content) =>
  Object.entries(content)
    .map(([type, { schema }]) => (type === 'application/json' ? jsonShapeOf(schema) : code(type)))
    .join(' or ');

function call(title: string, operation: Operation, common: Schema): string[] {
  const query = queryOf(operation);
  const isCommon = (name: string) =>
    COMMON.includes(name) && JSON.stringify(query.properties?.[name]) === JSON.stringify(common.properties?.[name]);
  const taken = COMMON.filter(isCommon);
  const body = operation.requestBody?.content;
  const fields = fieldTable(body?.['application/json']?.schema ?? {}, undefined, 'In the body');
  const [status, { content = {} }] = Object.entries(operation.responses)[0]!;
  const sentences = [
    `${operation.summary}. ${operation.description}`,
    taken.length > 0 && `Takes ${codes(taken)}.`,
    body && !fields && `The body is ${shapeOf(body)}.`,
    `Answers ${status} with ${shapeOf(content)}.`,
  ];
  const parameters = fieldTable(query, (name) => !isCommon(name), 'In the query');
  return [`### ${code(title)}`, sentences.filter(Boolean).join(' '), parameters, fields];
}

/** From the built server, so that it has exactly the routes that are served. */
export async function apiPage(): Promise<string> {
  const server = await startServer();
  const { paths } = (await server.admin.get('/openapi.json').finally(() => server.stop())) as { paths: Paths };
  const common = queryOf(paths['/v1/claims']!.get!);
  const calls = Object.entries(paths)
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .flatMap(([path, methods]) =>
      Object.entries(methods).flatMap(([method, operation]) =>
        call(`${method.toUpperCase()} ${path}`, operation, common),
      ),
    );
  return page('HTTP API', 'the OpenAPI document', [
    'A running server has the whole schemas at `/docs` and `/openapi.json`. A key goes in `Authorization: Bearer <key>`.',
    '## Common parameters',
    '[Queries](../queries.md) tells what they promise.',
    fieldTable(common, (name) => COMMON.includes(name), 'In the query'),
    '## Errors',
    'A failed request answers an RFC 9457 problem with `code`, `detail` and `retryable`.',
    table(
      ['`code`', 'Status', 'Retryable'],
      Object.entries(ERRORS).map(([name, { status, retryable }]) => [code(name), `${status}`, retryable ? 'yes' : '']),
    ),
    '## Calls',
    ...calls,
  ]);
}
