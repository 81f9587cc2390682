import type { Command } from 'commander';

export function registerMove(_program: Command): void {}
