import {
  type Defined,
  type DefinitionKind,
  type DefinitionOf,
  type Fault,
  refuse,
  registryUri,
  type TemplateDefinition,
} from '@readback/contracts';
import { type Recorded, ref } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { Ledger } from '../ledger/ledger';
import { collect } from '../ledger/rows';
import type { Moment } from '../moments/moment';
import { BUILT_IN } from './built-in';
import type { Pinned } from './plan';

export interface Version<K extends DefinitionKind> {
  id: string;
  version: number;
  registry_uri: string;
  definition: DefinitionOf<K>;
}

/** The metrics and segments that a template names, with the place where it names each. */
export const partsOf = ({ metric, counterchecks, segments }: TemplateDefinition) => [
  { kind: 'metric' as const, id: metric, path: ['metric'] },
  ...counterchecks.map(({ metric: id }, at) => ({
    kind: 'metric' as const,
    id,
    path: ['counterchecks', at, 'metric'],
  })),
  ...segments.map((id, at) => ({ kind: 'segment' as const, id, path: ['segments', at] })),
];

/** The latest version of some definitions, the built-in ones among them. */
export class Registry {
  private readonly latest = new Map<string, Defined & { version: number; entry?: Recorded }>();

  constructor(entries: Recorded<'definition'>[] = []) {
    for (const defined of BUILT_IN) this.put(defined, 1);
    this.add(entries);
  }

  /** All that are in force at a moment. */
  static async at(sql: Sql, { ws, seq }: Moment): Promise<Registry> {
    return new Registry(await new Ledger(sql, ws).ofType('definition', seq + 1));
  }

  /** One template and what it names. */
  static async around(sql: Sql, { ws, seq }: Moment, id: string): Promise<Registry> {
    const read = (refs: string[]) => collect(new Ledger(sql, ws).referring<'definition'>(refs, seq + 1));
    const registry = new Registry(await read([ref.definition('template', id)]));
    const template = registry.get('template', id)?.definition;
    if (template) registry.add(await read(partsOf(template).map((part) => ref.definition(part.kind, part.id))));
    return registry;
  }

  put(defined: Defined, version: number, entry?: Recorded): void {
    const key = ref.definition(defined.kind, defined.definition.id);
    this.latest.delete(key);
    this.latest.set(key, { ...defined, version, entry });
  }

  get<K extends DefinitionKind>(kind: K, id: string): Version<K> | undefined {
    const found = this.latest.get(ref.definition(kind, id));
    if (!found) return undefined;
    const { version, definition } = found;
    return { id, version, registry_uri: registryUri(kind, id, version), definition: definition as DefinitionOf<K> };
  }

  /** A built-in definition has none. */
  entryOf(kind: DefinitionKind, id: string): Recorded | undefined {
    return this.latest.get(ref.definition(kind, id))?.entry;
  }

  /** The built-in first, then in the order that they were applied. */
  templates(): Version<'template'>[] {
    return [...this.latest.values()].flatMap(({ kind, definition }) =>
      kind === 'template' ? this.get(kind, definition.id)! : [],
    );
  }

  missingFrom(template: TemplateDefinition): Fault[] {
    return partsOf(template)
      .filter(({ kind, id }) => !this.get(kind, id))
      .map(({ kind, id, path }) => ({ path, message: `there is no ${kind} ${id}` }));
  }

  pin(template: Version<'template'>): Pinned {
    const missing = this.missingFrom(template.definition);
    if (missing.length > 0) throw refuse('invalid_definition', missing);
    const named = <K extends 'metric' | 'segment'>(kind: K) =>
      partsOf(template.definition).flatMap((part) => (part.kind === kind ? [this.get(kind, part.id)!] : []));
    return { template, metrics: named('metric'), segments: named('segment') };
  }

  private add(entries: Recorded<'definition'>[]): void {
    for (const entry of entries) this.put(entry.event, entry.event.version, entry);
  }
}
