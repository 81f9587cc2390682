import { z } from 'zod';
import { asOfFields, integer, type RouteSpec } from './route';

const asOf = z.strictObject(asOfFields);
const proof = z.array(z.string()).describe('Hashes in base64, in the order of RFC 6962.');

export const logRoutes = {
  key: {
    method: 'GET',
    path: '/v1/log/key',
    summary: "The verifier key of the workspace's checkpoints",
    permission: 'read',
    answer: 'text/plain',
  },
  checkpoint: {
    method: 'GET',
    path: '/v1/log/checkpoint',
    summary: 'A signed checkpoint of every entry so far',
    permission: 'read',
    query: asOf,
    answer: 'text/plain',
  },
  consistency: {
    method: 'GET',
    path: '/v1/log/consistency',
    summary: 'The proof that the log of one size extends the log of a smaller one',
    permission: 'read',
    query: z.strictObject({
      from: integer(0).describe('The size of the older checkpoint.'),
      to: integer(0).optional().describe("The size of the newer one. The default is the log's."),
      ...asOfFields,
    }),
    answer: z.object({ proof, from: z.int(), to: z.int() }),
  },
  receipt: {
    method: 'GET',
    path: '/v1/events/:id/receipt',
    summary: 'The proof that an entry is in the log',
    permission: 'read',
    params: z.object({ id: z.string() }),
    query: asOf,
    answer: z.object({
      entry: z.string().describe("The text whose SHA-256 is the entry's id."),
      leaf: z.string().describe('The text of its leaf.'),
      index: z.int(),
      proof,
      checkpoint: z.string(),
    }),
  },
  export: {
    method: 'GET',
    path: '/v1/log/export',
    summary: 'A checkpoint and every entry under it, as JSON Lines',
    permission: 'read_all',
    query: asOf,
    answer: 'application/jsonl',
  },
  audit: {
    method: 'POST',
    path: '/v1/log/audit',
    summary: "Check all that is stored of the key's workspace, or of every workspace for an admin of default",
    permission: 'replay',
    answer: 'application/jsonl',
  },
} as const satisfies Record<string, RouteSpec>;

export type AuditPart = 'ledger' | 'archive' | 'views' | 'artifacts';

/** The first thing wrong in one table, in the archive or with one artifact. */
export interface AuditFault {
  part: AuditPart;
  /** The first entry that it concerns, where one can be named. */
  seq?: number;
  message: string;
}

export interface AuditReport {
  workspace: string;
  /** How many of each were checked. */
  entries: number;
  checkpoints: number;
  claims: number;
  artifacts: number;
  /** Lowest seq first. */
  faults: AuditFault[];
  /** The parts that a fault in the ledger made it pointless to check. */
  skipped: AuditPart[];
}

export interface AuditProgress {
  workspace: string;
  part: AuditPart;
  done: number;
}

/** A line of an audit's answer. The last line has `reports` or `error`. */
export type AuditLine = { progress: AuditProgress } | { reports: AuditReport[] } | { error: string };

export interface RestoreReport {
  /** `sealed` entries came from the archive, and the rest from Kafka. */
  workspaces: { workspace: string; sealed: number; sealed_at: string | null; entries: number }[];
  /** Whether Kafka supplied what came after the last seals. */
  tail: boolean;
}

/** The part of the built server that commands load to work on storage with no server running. */
export interface ArchiveCommands {
  restore(data: string, onProgress: (workspace: string, entries: number) => void): Promise<RestoreReport>;
  audit(data: string, onProgress: (progress: AuditProgress) => void): Promise<AuditReport[]>;
}
