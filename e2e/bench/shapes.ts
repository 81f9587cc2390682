import { CONTROL, generate, type Shape } from './events';
import { gradedRate } from './load';
import { perSecond, type Row, type Scenario } from './scenario';

const CONTROLS = 1_000;

/** Ingest of inputs that a naive fold would be slow on. */
export const shapes: Scenario = async (bench) => {
  const row = (work: string, rate: number): Row => ({
    work,
    measured: perSecond(rate),
    ratio: rate / bench.httpRate,
    of: 'HTTP',
    target: { atLeast: 0.5 },
  });
  const rateOf = async (shape: Shape, count = bench.events) =>
    gradedRate(await bench.workspace(), generate(count, shape));

  const controlled = await bench.workspace();
  await controlled.apply(...Array.from({ length: CONTROLS }, (_, n) => ({ ...CONTROL, id: `control-${n}` })));
  const large = await rateOf({ bytes: 10_000 }, 4 * Math.ceil(bench.events / 80));
  return [
    row('One run', await rateOf({ run: 'long' })),
    row('One entity', await rateOf({ entity: 'card_1' })),
    row('One entity in one run', await rateOf({ run: 'long', entity: 'card_1' })),
    row(
      '1,000 controls',
      await gradedRate(controlled, generate(bench.events, { control: (n) => `control-${n % CONTROLS}` })),
    ),
    { work: 'Events of 10 KB', measured: `${perSecond(large)}, ${Math.round(large / 100)} MB/s` },
  ];
};
