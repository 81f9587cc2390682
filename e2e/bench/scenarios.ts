import { artifacts, eventStream } from './artifacts';
import { clients } from './clients';
import { costs } from './costs';
import { graphs } from './graphs';
import { mcp, otlp, webhooks } from './intake';
import { kafka } from './kafka';
import { kafkaOverload, overload } from './overload';
import { overview } from './overview';
import { packets } from './packets';
import { proofs } from './proofs';
import { readBacks } from './read-backs';
import { reads } from './reads';
import { replays } from './replays';
import { scale } from './scale';
import type { Scenario } from './scenario';
import { shapes } from './shapes';

/** By the name that `--only` takes. */
export const SCENARIOS: Record<string, Scenario> = {
  costs,
  reads,
  shapes,
  'read-backs': readBacks,
  clients,
  otlp,
  mcp,
  webhooks,
  replays,
  graphs,
  proofs,
  packets,
  overview,
  artifacts,
  'event-stream': eventStream,
  kafka,
  scale,
  overload,
  'kafka-overload': kafkaOverload,
};
