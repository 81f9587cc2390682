import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { type Permission, PERMISSIONS, ReadbackError, type Role, type RouteSpec, validate } from '@readback/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Call, type Caller, calls, ROUTE } from '../http/route';
import { Authenticator } from './authenticator';

export function permit({ role }: Caller, permission: Permission): void {
  const roles: readonly Role[] | 'anyone' = PERMISSIONS[permission];
  if (roles !== 'anyone' && !roles.includes(role)) {
    throw new ReadbackError(
      'forbidden',
      `this needs a key with the role ${roles.join(' or ')}, and this key has the role ${role}`,
    );
  }
}

/** Holds every request to its route's permission, then validates its path and query. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(private readonly authenticator: Authenticator) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    if (context.getType() !== 'http') return true;
    const route = Reflect.getMetadata(ROUTE, context.getHandler()) as RouteSpec | undefined;
    if (!route) return false;
    const [request, reply] = context.getArgs<[FastifyRequest, FastifyReply]>();
    const caller =
      route.permission === 'public' ? undefined : await this.authenticator.callerOf(request.headers.authorization);
    if (caller) permit(caller, route.permission);
    const params = route.params && validate(route.params, request.params);
    const query = route.query && validate(route.query, request.query);
    calls.set(request, { route, caller, params, query, request, reply } as Call);
    return true;
  }
}
