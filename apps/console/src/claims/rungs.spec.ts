import { LEVELS } from '@readback/contracts';
import { standingOn } from './rungs';

const FULL = { action: {}, verification: {} };
const seen = (kind, authority = 'observed') => ({ kind, authority });
const standings = (level, evidence, control, findings = []) =>
  LEVELS.map((rung) => standingOn(rung, { level, evidence, findings }, control)).join(' ');

it('ticks no rung below a read-back that observed evidence does not hold', () => {
  const evidence = [seen('action_argument'), seen('action_result', 'reported')];
  expect(standings('verified', evidence, FULL)).toBe('reached reached passed reached');
});

it('needs the acknowledgement that the control names', () => {
  const evidence = [seen('action_argument'), seen('action_result')];
  expect(standings('verified', evidence, { ...FULL, acknowledgement: {} })).toBe('reached reached passed reached');
  expect(standings('verified', evidence, FULL)).toBe('reached reached reached reached');
});

it('marks the rung that a contradicting finding speaks against, and no other', () => {
  const findings = [
    { code: 'not_applied', contradicts: true },
    { code: 'tool_error', contradicts: false },
  ];
  expect(standings('observed', [], FULL, findings)).toBe('reached reached unreached refuted');
});

it('tells what a control does not ask from what was not reached', () => {
  expect(standings('claimed', [], { citation: {} })).toBe('reached unreached unasked unasked');
});
