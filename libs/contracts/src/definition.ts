import { z } from 'zod';
import { controlDefinition } from './control';
import { metricDefinition, segmentDefinition, templateDefinition } from './measures';

const DEFINITIONS = {
  control: controlDefinition,
  metric: metricDefinition,
  segment: segmentDefinition,
  template: templateDefinition,
};

const DEFINITION_KINDS = ['control', 'metric', 'segment', 'template'] as const;
export type DefinitionKind = (typeof DEFINITION_KINDS)[number];
export type DefinitionOf<K extends DefinitionKind> = z.output<(typeof DEFINITIONS)[K]>;

/** A definition with its kind. */
export type Defined = { [K in DefinitionKind]: { kind: K; definition: DefinitionOf<K> } }[DefinitionKind];

export const definitionKind = z.enum(DEFINITION_KINDS);
export const anyDefinition = z.union(Object.values(DEFINITIONS));

/** Where one version can be read, relative to the server. */
export const registryUri = (kind: DefinitionKind, id: string, version: number): string =>
  `/v1/definitions/${kind}/${encodeURIComponent(id.replace(/\p{Cs}/gu, '\ufffd'))}/${version}`;
