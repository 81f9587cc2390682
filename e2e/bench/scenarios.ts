import { artifacts, eventStream } from './artifacts';
import { clients, transcripts } from './clients';
import { costs } from './costs';
import { graphs } from './graphs';
import { mcp, otlp, webhooks } from './intake';
import { kafka } from './kafka';
import { kafkaOverload, overload } from './overload';
import { packets } from './packets';
import { proofs } from './proofs';
import { readBacks } from './read-backs';
import { reads } from './reads';
import { replays } from './replays';
import { fiveMillion, scale } from './scale';
import type { Scenario } from './scenario';
import { shapes, workspaces } from './shapes';
import { starts } from './starts';

/** By the name that `--only` takes. */
export const SCENARIOS: Record<string, Scenario> = {
  costs,
  reads,
  shapes,
  workspaces,
  starts,
  'read-backs': readBacks,
  clients,
  transcripts,
  otlp,
  mcp,
  webhooks,
  replays,
  graphs,
  proofs,
  packets,
  artifacts,
  'event-stream': eventStream,
  kafka,
  scale,
};

/** These take minutes each, so they run only when `--only` names them. */
export const LONG_SCENARIOS: Record<string, Scenario> = {
  'five-million': fiveMillion,
  overload,
  'kafka-overload': kafkaOverload,
};
