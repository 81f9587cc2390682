import type { Type } from '@nestjs/common';
import { PATH_METADATA } from '@nestjs/common/constants.js';
import type { RouteSpec } from '@readback/contracts';
import { ROUTE } from './route';

/** The routes of some controllers. Throws if a handler has a path and no RouteSpec, and so no permission. */
export function routesOf(controllers: Type[]): RouteSpec[] {
  return controllers.flatMap(({ name, prototype }) =>
    Object.entries(Object.getOwnPropertyDescriptors(prototype)).flatMap(([method, { value }]) => {
      const handler = value as object | undefined;
      if (method === 'constructor' || !handler || !Reflect.hasMetadata(PATH_METADATA, handler)) return [];
      const route = Reflect.getMetadata(ROUTE, handler) as RouteSpec | undefined;
      if (!route) throw new Error(`${name}.${method} declares no permission: use @Route`);
      return route;
    }),
  );
}
