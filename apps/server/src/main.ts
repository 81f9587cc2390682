// Decorators need this before any of them runs, and a bundler keeps that order only across a dynamic import.
import 'reflect-metadata';

export const server = () => import('./server');
export const archive = () => import('./commands/archive');
export const stream = () => import('./commands/move');
