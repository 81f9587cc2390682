import { readBacks } from './read-backs';
import { reads } from './reads';
import type { Scenario } from './scenario';
import { shapes } from './shapes';

/** By the name that `--only` takes. */
export const SCENARIOS: Record<string, Scenario> = { reads, shapes, 'read-backs': readBacks };
