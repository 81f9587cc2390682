import { durationMs, isoTime } from '@readback/contracts';
import type { Readback } from '@readback/sdk';
import { CONTROLS, EMAIL, TRUSTING_REFUND } from './back-office';
import { type Cast, dispute } from './dispute';
import { history } from './history';

const HOUR_MS = durationMs('1h');
const WINDOW_MS = 6 * HOUR_MS;

/** Fills a new workspace, so that each view of the console has something to show. */
export async function setScene(admin: Readback, cast: Cast): Promise<void> {
  await admin.apply({ controls: [TRUSTING_REFUND] });
  await admin.apply({ controls: CONTROLS });
  const script = history(Date.now());
  for (const publisher of ['ledger', 'harness', 'model'] as const) await cast[publisher].publish(script[publisher]);
  await dispute(cast);
}

/** Measures and replays the scene, once its read-backs are in. */
export async function reviewScene(admin: Readback, { model }: Cast): Promise<void> {
  // The window has not ended yet, so the packet owns up to a gap.
  const end = Math.round(Date.now() / HOUR_MS + 1) * HOUR_MS;
  const parameters = { window_start: isoTime(end - WINDOW_MS), window_end: isoTime(end) };
  const packet = await model.packets.measure({ template: 'claim-outcomes', parameters });
  await model.claim({
    agent: 'ops-agent',
    source_type: 'incident',
    summary: 'More claims are contradicted than usual. The likely cause is that the core ledger is losing refunds.',
    cites: [{ event: packet.id, label: 'Claim outcomes of the last six hours' }],
  });
  const { acknowledgement, ...unacknowledged } = EMAIL;
  await admin.replays.start({
    name: 'Trust the email tool',
    controls: [unacknowledged],
  });
}
