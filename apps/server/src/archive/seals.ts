import type { Sql } from '@readback/platform';
import { canonical } from '@readback/proof';
import type { Manifest } from './archive';

/** What the database remembers of a workspace's latest seal. */
export interface Seal extends Pick<Manifest, 'number' | 'size' | 'aliases' | 'checkpoint'> {
  /** In canonical form. */
  bookmark: string | null;
}

export const sealOf = ({ number, size, aliases, checkpoint, bookmark }: Omit<Manifest, 'format'>): Seal => ({
  number,
  size,
  aliases,
  checkpoint,
  bookmark: bookmark ? canonical(bookmark) : null,
});

export const isSame = (one?: Seal, other?: Seal): boolean => canonical(one ?? null) === canonical(other ?? null);

export async function latestSeal(sql: Sql, ws: number): Promise<Seal | undefined> {
  return (
    await sql.query<Seal>('select number, size, aliases, checkpoint, bookmark from seals where ws = $1', [ws])
  )[0];
}

export async function rememberSeal(sql: Sql, ws: number, seal: Seal): Promise<void> {
  await sql.query(
    `insert into seals (ws, number, size, aliases, checkpoint, bookmark) values ($1, $2, $3, $4, $5, $6)
     on conflict (ws) do update set (number, size, aliases, checkpoint, bookmark) = ($2, $3, $4, $5, $6)`,
    [ws, seal.number, seal.size, seal.aliases, seal.checkpoint, seal.bookmark],
  );
}
