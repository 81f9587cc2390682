import type { Command } from 'commander';

export function registerPacket(_program: Command): void {}
