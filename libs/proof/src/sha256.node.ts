import { hash } from 'node:crypto';

/** The hex SHA-256 of bytes, or of a string's UTF-8. */
export const sha256 = (data: string | Uint8Array): string => hash('sha256', data, 'hex');

/** The same of the bytes that valid hex digits spell. */
export const sha256OfHex = (hex: string): string => sha256(Buffer.from(hex, 'hex'));
