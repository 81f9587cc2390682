import { LIMITS } from '@readback/contracts';
import { dependenceOf, keyOf } from '../grading/question';
import { obtain } from '../grading/signal';
import type { Tracked } from './tracked';

/**
 * Bounds the work of the claims that no index can spare a look at every call of their run. A claim's share follows from
 * the claims before it, as they were published, so it is the same whenever the run is read.
 */
export class Shares {
  /** By control and, if that narrows the calls, by entity: the rank of each question. */
  private ranks?: Map<string, Map<string, number>>;
  /** By question: the newest claims that every later call is before. */
  private following?: Map<string, Tracked[]>;

  admit(claim: Tracked): void {
    const { control, event, seq } = claim.subject;
    const rule = control?.action;
    if (!rule) return;
    const { indexed, byEntity } = dependenceOf(control);
    const follows = rule.latest && event.turn === undefined && event.event_ts === undefined;
    if (indexed && !follows) return;
    const entity = event.entity ?? (control.selection && `\0${event.turn}`);
    const key = keyOf({ control, rule, scope: { entity, selected: entity, params: event.params } }, undefined);

    if (!indexed) {
      const group = `${control.id}\0${byEntity ? entity : ''}`;
      const ranks = obtain(
        (this.ranks ??= new Map<string, Map<string, number>>()),
        group,
        () => new Map<string, number>(),
      );
      const rank = obtain(ranks, key, () => ranks.size + 1);
      claim.allowance = LIMITS.comparisons >> (31 - Math.clz32(rank));
    }
    if (follows) {
      const claims = obtain((this.following ??= new Map<string, Tracked[]>()), key, () => []);
      if (claims.push(claim) > LIMITS.followingClaims) claims.shift()!.overtake(seq);
    }
  }
}
