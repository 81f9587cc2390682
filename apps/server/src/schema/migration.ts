import type { Migration } from '@readback/platform';
import type { QueryRunner } from 'typeorm';

/** A migration that only goes forward. `name` ends in the 13-digit timestamp that orders it. */
export const migration = (name: string, sql: string): Migration =>
  class {
    readonly name = name;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(sql);
    }

    down(): Promise<void> {
      return Promise.reject(new Error('migrations only go forward'));
    }
  };
