import { isObject, type Json, ReadbackError } from '@readback/contracts';
import { createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { ConfigFile } from '../config/config-file';

export type SchemeName = ConfigFile['providers'][string]['scheme'];

/** What a delivery's headers say. All of it is signed. */
export interface Signed {
  /** What is signed before the body. */
  prefix: string;
  /** A provider sends several while it changes its secret. */
  signatures: string[];
  /** Seconds since 1970. */
  timestamp?: string;
  /** The same on each redelivery. */
  messageId?: string;
}

/** Each is an HMAC-SHA256 of a prefix and the raw body. */
export interface Scheme {
  /** Throws if the secret is not of the scheme's form. */
  keyOf(secret: string): Buffer;
  spelling: 'base64' | 'hex';
  read(headers: IncomingHttpHeaders): Signed;
  /** A payload without what changes from one delivery of it to the next, if anything does. */
  steady?(body: Json): Json;
}

const TOLERANCE_SECONDS = 300;

const unauthorized = (message: string) => new ReadbackError('unauthorized', message);

function header(headers: IncomingHttpHeaders, ...names: string[]): string {
  const value = names.map((name) => headers[name]).find(Boolean);
  if (typeof value !== 'string') throw unauthorized(`the header ${names[0]} is missing`);
  return value;
}

const tagged = (parts: string[], tag: string) =>
  parts.map((part) => part.trim()).flatMap((part) => (part.startsWith(tag) ? part.slice(tag.length) : []));

export const SCHEMES: Record<SchemeName, Scheme> = {
  'standard-webhooks': {
    keyOf(secret) {
      const base64 = /^(?:whsec_)?([A-Za-z\d+/]{2,}={0,2})$/.exec(secret.trim())?.[1];
      if (!base64) throw new Error('must be base64, with or without whsec_ before it');
      return Buffer.from(base64, 'base64');
    },
    spelling: 'base64',
    read(headers) {
      const field = (name: string) => header(headers, `webhook-${name}`, `svix-${name}`);
      const [messageId, timestamp] = [field('id'), field('timestamp')];
      const signatures = tagged(field('signature').split(' '), 'v1,');
      return { prefix: `${messageId}.${timestamp}.`, signatures, timestamp, messageId };
    },
  },
  stripe: {
    keyOf: (secret) => Buffer.from(secret),
    spelling: 'hex',
    read(headers) {
      const parts = header(headers, 'stripe-signature').split(',');
      const [timestamp = ''] = tagged(parts, 't=');
      return { prefix: `${timestamp}.`, signatures: tagged(parts, 'v1='), timestamp };
    },
    steady: (body) => (isObject(body) ? { ...body, pending_webhooks: null } : body),
  },
  github: {
    keyOf: (secret) => Buffer.from(secret),
    spelling: 'hex',
    read: (headers) => ({ prefix: '', signatures: tagged([header(headers, 'x-hub-signature-256')], 'sha256=') }),
  },
};

/** Throws `unauthorized` unless one signature is of these bytes and the delivery was signed near `now`. */
export function verify({ spelling }: Scheme, key: Buffer, signed: Signed, body: Uint8Array, now: number): void {
  // Node reads header bytes as Latin-1.
  const expected = Buffer.from(createHmac('sha256', key).update(signed.prefix, 'latin1').update(body).digest(spelling));
  const matches = (given: Buffer) => given.length === expected.length && timingSafeEqual(given, expected);
  if (!signed.signatures.some((signature) => matches(Buffer.from(signature))))
    throw unauthorized("no signature matches the body and the provider's secret");
  const { timestamp } = signed;
  if (timestamp === undefined) return;
  if (!/^\d+$/.test(timestamp) || Math.abs(now / 1000 - Number(timestamp)) > TOLERANCE_SECONDS)
    throw unauthorized(`the signed timestamp is not within ${TOLERANCE_SECONDS} seconds of the server's clock`);
}
