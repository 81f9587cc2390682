import { Injectable } from '@nestjs/common';
import { durationMs, faultsText, isoTime, type JsonObject, type Measurement, validate } from '@readback/contracts';
import { canonical } from '@readback/proof';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { CLAIM_OUTCOMES } from '../definitions/built-in';
import { templateFaults } from '../definitions/check-measures';
import { SQL_TYPES, valuesSchema } from '../definitions/parameters';
import { type Pinned, type Plan, planOf } from '../definitions/plan';
import { Refusal } from '../definitions/sql/refusal';
import type { Moment } from '../moments/moment';
import { Moments } from '../moments/moments';
import { assemble, type Findings, type Measured, type Question } from './assemble';
import { type LedgerCutoff, ledgerBindings, OwnClaims } from './own-claims';
import { Sources } from './sources';
import { survey } from './survey';
import type { Window } from './windows';

const CACHED_PLANS = 100;

const isOwn = ({ template }: Pinned) => template.id === CLAIM_OUTCOMES;

const windowOf = ({ parameters }: Question): Window => ({
  start: parameters.window_start as string,
  end: parameters.window_end as string,
});

/** Rows may still come to stand before a later cutoff than `latest`, and a rerun would then differ. */
function chosen(wanted: number | undefined, latest: number): number {
  if (wanted === undefined || wanted <= latest) return wanted ?? latest;
  throw new Refusal('invalid_request', 'cutoff', `data_cutoff: the latest possible is ${isoTime(latest)}`);
}

/** Turns pinned definitions and parameters into figures. It records nothing. */
@Injectable()
export class Measurer {
  private readonly plans = new LRUCache<string, Plan>({ max: CACHED_PLANS });

  constructor(
    private readonly sources: Sources,
    private readonly moments: Moments,
    private readonly ownClaims: OwnClaims,
  ) {}

  async measure(moment: Moment, pinned: Pinned, given: JsonObject, wanted: number | undefined): Promise<Measured> {
    const schema = z.object({ parameters: valuesSchema(pinned.template.definition) });
    const { parameters } = validate(schema, { parameters: given });
    const question = { pinned, parameters, plan: await this.plan(pinned) };
    const { start, end } = windowOf(question);
    if (Date.parse(end) <= Date.parse(start))
      throw new Refusal('invalid_request', 'window', 'parameters.window_end: must be after window_start');
    if (!isOwn(pinned)) return this.ofSource(moment, question, (latest) => chosen(wanted, latest));

    const time = chosen(wanted, moment.time);
    const { seq, completeness } =
      wanted === undefined ? moment : await this.moments.of(moment.workspace, { as_of: time });
    return this.ofLedger(moment, question, { time, seq, watermark: Date.parse(completeness.watermark) });
  }

  /** With the packet's own definitions, parameters and cutoff. */
  async again(moment: Moment, packet: Measurement): Promise<Measured> {
    const { definitions: pinned, query, data_cutoff_seq: seq, ingest_watermarks } = packet;
    const question = { pinned, parameters: query.parameters, plan: await this.plan(pinned) };
    const time = Date.parse(packet.data_cutoff);
    if (seq === undefined) return this.ofSource(moment, question, () => time);
    return this.ofLedger(moment, question, { time, seq, watermark: Date.parse(ingest_watermarks[0]!.watermark!) });
  }

  /** Two requests may each have changed a part of a template at once, so the whole is checked again. */
  private async plan(pinned: Pinned): Promise<Plan> {
    const key = canonical(pinned);
    const cached = this.plans.get(key);
    if (cached) return cached;
    const faults = isOwn(pinned) ? [] : await templateFaults(pinned);
    if (faults.length > 0) throw new Refusal('invalid_definition', 'template', faultsText(faults));
    const plan = await planOf(pinned);
    this.plans.set(key, plan);
    return plan;
  }

  private async ofSource(
    { workspace }: Moment,
    question: Question,
    cutoffOf: (latest: number) => number,
  ): Promise<Measured> {
    const { plan, parameters } = question;
    const { template } = plan;
    const source = this.sources.named(workspace, plan.metrics[0]!.definition.source);
    const findings = await source.read(
      durationMs(template.timeout),
      template.time_zone,
      async (snapshot): Promise<Findings> => {
        const now = await snapshot.now();
        const data_cutoff = isoTime(cutoffOf(now - durationMs(template.settle)));
        const bindings = new Map(
          Object.entries(template.parameters).map(([name, { type }]) => [
            name,
            { value: parameters[name], type: SQL_TYPES[type] },
          ]),
        ).set('cutoff', { value: data_cutoff, type: SQL_TYPES.timestamp });
        const found = await survey(snapshot, plan, windowOf(question), bindings);
        return { ...found, as_of: isoTime(now), data_cutoff, tolerance: template.watermarks };
      },
    );
    return assemble(question, findings);
  }

  private async ofLedger(moment: Moment, question: Question, cutoff: LedgerCutoff): Promise<Measured> {
    const { timeout, time_zone } = question.plan.template;
    const found = await this.sources.own.read(durationMs(timeout), time_zone, (snapshot) =>
      survey(snapshot, question.plan, windowOf(question), ledgerBindings(moment, cutoff)),
    );
    return assemble(question, await this.ownClaims.findings(moment, cutoff, found));
  }
}
