import type { ItemInput, JsonObject } from '@readback/contracts';
import { junitItems } from '@readback/formats';
import type { Exit } from './execute';
import type { Reports } from './reports';

const FAULTS_LISTED = 20;

/** A command succeeded if it exited with 0 and its reports, where some are expected, are whole and say so too. */
export function outcomeOf(exit: Exit, reports?: Reports): Pick<ItemInput<'result'>, 'ok'> & { output: JsonObject } {
  if (!reports) return { ok: exit.exit_code === 0, output: { ...exit } };
  const [, tests] = reports.read.length > 0 ? junitItems(reports.read, { run: '', writtenAt: '' }) : [];
  const { failed = 0, errors = 0 } = (tests?.output ?? {}) as { failed?: number; errors?: number };
  const isWhole = reports.faults.length === 0;
  const ok = exit.exit_code !== 0 || failed + errors > 0 ? false : isWhole ? tests?.ok : undefined;
  const faults = !isWhole && { report_faults: reports.faults.slice(0, FAULTS_LISTED) };
  return { ok, output: { ...exit, ...(tests?.output as JsonObject), ...faults } };
}
