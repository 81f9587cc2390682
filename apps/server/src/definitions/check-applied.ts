import {
  type BodyOf,
  type Defined,
  type definitionRoutes,
  type Fault,
  faultsText,
  ReadbackError,
  refuse,
} from '@readback/contracts';
import { compileControl } from '@readback/domain';
import { isBuiltIn } from './built-in';
import { metricFaults, segmentFaults, templateFaults } from './check-measures';
import { partsOf, type Registry, type Version } from './registry';

/** A definition of a request, and its place there. */
export type Applied = Defined & { path: Fault['path'] };

/** A template comes after what it names, so that the ledger never holds it without them. */
export const appliedIn = (body: Partial<BodyOf<typeof definitionRoutes.apply>>): Applied[] =>
  (['control', 'metric', 'segment', 'template'] as const).flatMap((kind) =>
    (body[`${kind}s`] ?? []).map((definition, at) => ({ kind, definition, path: [`${kind}s`, at] }) as Applied),
  );

const under = (where: Fault['path'], faults: Fault[]) =>
  faults.map(({ path, message }) => ({ path: [...where, ...path], message }));

function namingFaults(applied: Applied[]): Fault[] {
  const seen = new Set<string>();
  return applied.flatMap(({ kind, definition: { id }, path }) => {
    const twice = seen.size === seen.add(`${kind} ${id}`).size;
    if (!twice && !isBuiltIn(kind, id)) return [];
    return [{ path: [...path, 'id'], message: `${id} is ${twice ? 'defined twice' : 'built in'}` }];
  });
}

function controlFaults({ kind, definition, path }: Applied): Fault[] {
  try {
    if (kind === 'control') compileControl(definition, 0, path);
    return [];
  } catch (error) {
    if (error instanceof ReadbackError && error.faults) return error.faults;
    throw error;
  }
}

function throwAny(faults: Fault[]): void {
  if (faults.length > 0) throw refuse('invalid_definition', faults);
}

/** Throws an `invalid_definition` that names every fault of every control. */
export function checkControls(controls: BodyOf<typeof definitionRoutes.apply>['controls']): void {
  const applied = appliedIn({ controls });
  throwAny([...namingFaults(applied), ...applied.flatMap(controlFaults)]);
}

async function faultsAmong(registry: Registry, template: Version<'template'>): Promise<Fault[]> {
  const builtIn = partsOf(template.definition)
    .filter(({ kind, id }) => isBuiltIn(kind, id))
    .map(({ id, path }) => ({ path, message: `${id} serves only the built-in template` }));
  const faults = [...builtIn, ...registry.missingFrom(template.definition)];
  return faults.length > 0 ? faults : templateFaults(registry.pin(template));
}

/**
 * Throws an `invalid_definition` unless each definition is sound, and so is every template once they are in force.
 * `registry` holds what is in force now, and takes the new definitions.
 */
export async function checkApplied(applied: Applied[], registry: Registry): Promise<void> {
  const faults = [...namingFaults(applied), ...applied.flatMap(controlFaults)];
  for (const { kind, definition, path } of applied) {
    if (kind === 'metric') faults.push(...under(path, await metricFaults(definition)));
    if (kind === 'segment') faults.push(...under(path, await segmentFaults(definition)));
  }
  throwAny(faults);

  const places = new Map(applied.map(({ kind, definition, path }) => [`${kind} ${definition.id}`, path]));
  for (const defined of applied) registry.put(defined, 0);
  for (const template of registry.templates()) {
    const own = places.get(`template ${template.id}`);
    const changed = partsOf(template.definition)
      .map(({ kind, id }) => places.get(`${kind} ${id}`))
      .find(Boolean);
    const found = (own ?? changed) ? await faultsAmong(registry, template) : [];
    if (own) faults.push(...under(own, found));
    else if (found.length > 0)
      faults.push({ path: changed!, message: `would break the template ${template.id}: ${faultsText(found)}` });
  }
  throwAny(faults);
}
