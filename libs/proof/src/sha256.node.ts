import { hash } from 'node:crypto';

/** The hex SHA-256 of bytes, or of a string's UTF-8. */
export const sha256 = (data: string | Uint8Array): string => hash('sha256', data, 'hex');
