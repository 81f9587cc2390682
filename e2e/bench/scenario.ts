import type { Api } from '../src/testing/api';
import type { TestServer } from '../src/testing/server';

/** One line of the benchmark's table. */
export interface Row {
  work: string;
  /** As it should be printed, with its unit. */
  measured: string;
  /** The measurement as a multiple of what `of` names, taken in the same run. */
  ratio?: number;
  of?: string;
  /** The ratio that is aimed at. */
  target?: { atLeast: number } | { atMost: number };
}

export interface Bench {
  /** An embedded server, shared by all scenarios. One that needs another configuration starts its own. */
  server: TestServer;
  /** How many events a load should have: small with `--quick`. */
  events: number;
  /** Events a second of one connection's COPY into one indexed table of the same PostgreSQL. */
  floor: number;
  /** Events a second through HTTP, 1,000 a request. */
  httpRate: number;
  /** Events a second through HTTP, one a request. */
  singleRate: number;
  /** The admin of a workspace that holds `events` graded events. Do not add to it. */
  loaded: Api;
  /** The admin of a new workspace in which the benchmark's control is defined. */
  workspace(server?: TestServer): Promise<Api>;
}

/** Measures something, checks that the work was really done, and throws if it was not. */
export type Scenario = (bench: Bench) => Promise<Row[]>;

export const perSecond = (rate: number, unit = 'events'): string =>
  `${Math.round(rate).toLocaleString('en')} ${unit}/s`;
export const inMs = (ms: number): string => `${ms.toFixed(1)} ms`;

/** Seconds that some work takes. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** A quantile of the milliseconds that some work takes, over several tries in turn. */
export async function latency(
  work: (attempt: number) => Promise<unknown>,
  tries = 50,
  quantile = 0.5,
): Promise<number> {
  const times: number[] = [];
  for (let attempt = 0; attempt < tries; attempt++) times.push(1000 * (await timed(() => work(attempt))));
  return quantileOf(times, quantile);
}

export const quantileOf = (values: number[], quantile = 0.5): number =>
  values.toSorted((a, b) => a - b)[Math.floor(quantile * (values.length - 1))]!;

export const medianOfThree = async (measure: () => Promise<number>): Promise<number> =>
  quantileOf([await measure(), await measure(), await measure()]);
