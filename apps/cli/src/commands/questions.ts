import type { Command } from 'commander';

export function registerQuestions(_program: Command): void {}
