import 'reflect-metadata';
import { Get } from '@nestjs/common';
import { claimRoutes } from '@readback/contracts';
import { Route } from './route';
import { routesOf } from './routes-of';

function controllerWith(decorator) {
  class Example {
    handler() {}
  }
  decorator(Example.prototype, 'handler', Object.getOwnPropertyDescriptor(Example.prototype, 'handler'));
  return Example;
}

it('stops a server from starting with a route that declares no permission', () => {
  expect(routesOf([controllerWith(Route(claimRoutes.list))])).toEqual([claimRoutes.list]);
  expect(() => routesOf([controllerWith(Get('/v1/open'))])).toThrow('Example.handler declares no permission');
});
