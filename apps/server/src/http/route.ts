import {
  applyDecorators,
  createParamDecorator,
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
} from '@nestjs/common';
import type { QueryOf, Role, RouteSpec } from '@readback/contracts';
import type { Publisher } from '@readback/domain';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';

/** Whose key a request carries. */
export interface Caller extends Publisher {
  role: Role;
  keyId: string;
}

/** A request that has passed its route's permission, with its path and query validated. */
export interface Call<R extends RouteSpec = RouteSpec> {
  route: R;
  caller: R['permission'] extends 'public' ? undefined : Caller;
  params: z.output<R['params']>;
  query: QueryOf<R>;
  request: FastifyRequest;
  reply: FastifyReply;
}

export const ROUTE = 'readback:route';
export const calls = new WeakMap<FastifyRequest, Call>();

/** The only way to declare a route. The access guard refuses a handler that lacks it. */
export const Route = (route: RouteSpec): MethodDecorator =>
  applyDecorators(
    RequestMapping({ method: RequestMethod[route.method], path: route.path }),
    HttpCode(route.status ?? 200),
    SetMetadata(ROUTE, route),
  );

/** Gives a handler its Call. */
export const Called = createParamDecorator((_, context) => calls.get(context.switchToHttp().getRequest()));

/** Aborts when the client goes away. */
export function departure({ reply }: Pick<Call, 'reply'>): AbortSignal {
  if (reply.raw.closed) return AbortSignal.abort();
  const controller = new AbortController();
  reply.raw.once('close', () => controller.abort());
  return controller.signal;
}
