import type { Provider, Type } from '@nestjs/common';
import type { Migration } from '@readback/platform';

/** One folder's part in the server. */
export interface Feature {
  /** Made in every process. */
  providers?: Provider[];
  /** Served by processes with the role `api`. */
  controllers?: Type[];
  /** Made only in processes with the role. */
  api?: Provider[];
  projector?: Provider[];
  verifier?: Provider[];
  /** TypeORM runs those of all features in the order of the timestamps that end their names. */
  migrations?: Migration[];
}
