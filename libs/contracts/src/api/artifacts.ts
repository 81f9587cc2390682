import { z } from 'zod';
import { hash, name } from '../fields';
import { AUTHORITIES } from '../roles';
import { asOfFields, page, pageFields, type RouteSpec } from './route';

const BYTES = 'application/octet-stream';

const artifact = z.object({
  sha256: hash.describe('Of the bytes. Citations and downloads use this.'),
  size: z.int(),
  version: z.int().describe('Of the name; 1 without a name.'),
  id: hash.describe('The `artifact` event that records this upload.'),
  name: name.optional(),
  media_type: z.string().optional(),
  derived_from: z.array(hash).optional(),
  url: z.string().optional(),
  run: name.optional(),
  seq: z.int(),
  recorded_at: z.string(),
  publisher: name,
  authority: z.enum(AUTHORITIES),
  href: z.string().describe('The bytes.'),
});
/** One upload of some bytes. */
export type Artifact = z.output<typeof artifact>;

const hashes = z
  .union([z.string(), z.array(z.string())])
  .transform((given) => [given].flat().flatMap((list) => list.split(',')))
  .pipe(z.array(hash));

/** `?name=` with nothing after it names nothing. */
const unlessEmpty = <S extends z.ZodType>(schema: S) =>
  z.preprocess<unknown, z.ZodOptional<S>, z.input<S>>((value) => value || undefined, schema.optional()).optional();

export const artifactRoutes = {
  put: {
    method: 'PUT',
    path: '/v1/artifacts',
    summary: 'Store the body as an artifact. The same name with new bytes is a new version',
    permission: 'gather',
    query: z.strictObject({
      name: unlessEmpty(name),
      derived_from: unlessEmpty(hashes).describe('Artifacts that this one was made from; repeat it, or use commas.'),
      url: unlessEmpty(z.string()).describe('Where the bytes came from. It is stored, never fetched.'),
      run: unlessEmpty(name),
    }),
    body: BYTES,
    answer: artifact.extend({ duplicate: z.boolean() }),
  },
  list: {
    method: 'GET',
    path: '/v1/artifacts',
    summary: 'Uploads in seq order: all, the versions of a name, or those of some bytes',
    permission: 'read',
    query: z
      .strictObject({
        name: unlessEmpty(name),
        sha256: hash.optional(),
        order: z.enum(['oldest', 'newest']).default('oldest'),
        ...pageFields,
        ...asOfFields,
      })
      .refine((query) => query.name === undefined || query.sha256 === undefined, 'give name or sha256, not both'),
    answer: page(artifact),
  },
  get: {
    method: 'GET',
    path: '/v1/artifacts/:sha256',
    summary: "An artifact's bytes, checked against their hash",
    permission: 'read',
    params: z.object({ sha256: z.string() }),
    query: z.strictObject(asOfFields),
    answer: BYTES,
  },
} as const satisfies Record<string, RouteSpec>;
