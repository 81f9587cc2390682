import type { Claim, Overview } from '@readback/contracts';

/** Newest first, so that the reason and the claim that are kept for a capability are its latest. */
export function unreachableIn(claims: Pick<Claim, 'id' | 'settled' | 'checks'>[]): Overview['unreachable'] {
  const found = new Map<string, Overview['unreachable'][number]>();
  for (const { id, checks } of claims.filter(({ settled }) => !settled)) {
    const silent = checks.filter(({ outcome, state }) => outcome === 'inconclusive' && state === undefined);
    for (const [capability, { reason = '', read_at = '' }] of new Map(silent.map((one) => [one.capability, one]))) {
      const known = found.get(capability) ?? { capability, reason, read_at, claim: id, claims: 0 };
      found.set(capability, { ...known, claims: known.claims + 1 });
    }
  }
  return [...found.values()];
}
