import { PERMISSIONS, problem, type RouteSpec } from '@readback/contracts';
import { z } from 'zod';

type Io = 'input' | 'output';

function schemaOf(schema: z.ZodType, io: Io) {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  return rest;
}

const contentOf = (body: z.ZodType | string, io: Io) =>
  typeof body === 'string'
    ? { [body]: { schema: { type: 'string' } } }
    : { 'application/json': { schema: schemaOf(body, io) } };

function parametersOf(object: z.ZodObject | undefined, place: 'path' | 'query') {
  const { properties = {}, required = [] } = object ? schemaOf(object, 'input') : {};
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: place,
    required: required.includes(name),
    description: typeof schema === 'object' ? schema.description : undefined,
    schema,
  }));
}

function operationOf({ path, summary, permission, status = 200, params, query, body, answer }: RouteSpec) {
  const roles = PERMISSIONS[permission];
  return {
    summary,
    tags: [path.startsWith('/v1/') ? path.split('/')[2] : 'operations'],
    description: roles === 'anyone' ? 'Needs no key.' : `Roles: ${roles.join(', ')}.`,
    security: roles === 'anyone' ? [] : [{ key: [] }],
    parameters: [...parametersOf(params, 'path'), ...parametersOf(query, 'query')],
    requestBody: body && { required: true, content: contentOf(body, 'input') },
    responses: {
      [status]: { description: 'Success', content: contentOf(answer, 'output') },
      default: { $ref: '#/components/responses/problem' },
    },
  };
}

/** The routes that this process serves, and their OpenAPI document, made from the schemas that validate them. */
export class Api {
  constructor(
    readonly routes: RouteSpec[],
    readonly version: string,
  ) {}

  document(): object {
    const paths: Record<string, Record<string, object>> = {};
    for (const route of this.routes)
      (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {})[route.method.toLowerCase()] = operationOf(route);
    return {
      openapi: '3.1.0',
      info: { title: 'Readback', version: this.version, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
      paths,
      components: {
        securitySchemes: { key: { type: 'http', scheme: 'bearer' } },
        responses: {
          problem: {
            description: 'An RFC 9457 problem',
            content: { 'application/problem+json': { schema: schemaOf(problem, 'output') } },
          },
        },
      },
    };
  }
}
