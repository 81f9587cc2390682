import type { Claim, Status } from '@readback/contracts';
import { findingCodes } from '../claims/describe-claim';

export interface Row {
  control: string | null;
  status: Status;
  findings: string[];
  claims: number;
}

const orderOf = ({ control, status, findings }: Omit<Row, 'claims'>) =>
  [control === null ? 1 : 0, control, status, ...findings].join('\n');

/** Counts claims by control, status and set of findings, so that each claim is in exactly one row. */
export class Tally {
  readonly counts = { claims: 0, supported: 0, contradicted: 0, uncertain: 0, unchecked: 0 };
  private readonly byOrder = new Map<string, Row>();

  add(claim: Claim): void {
    const kind = { control: claim.control?.id ?? null, status: claim.status, findings: findingCodes(claim).sort() };
    const order = orderOf(kind);
    this.byOrder.set(order, { ...kind, claims: (this.byOrder.get(order)?.claims ?? 0) + 1 });
    this.counts.claims++;
    this.counts[claim.status]++;
  }

  get rows(): Row[] {
    return [...this.byOrder.keys()].sort().map((order) => this.byOrder.get(order)!);
  }
}
