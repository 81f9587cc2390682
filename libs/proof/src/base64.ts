import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';

const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/;

export const hexToBase64 = (hex: string): string => btoa(String.fromCharCode(...hexToBytes(hex)));

/** Undefined unless `text` is the one standard, padded spelling of its bytes. */
export function base64ToHex(text: string): string | undefined {
  if (text.length % 4 !== 0 || !BASE64.test(text)) return undefined;
  const bytes = atob(text);
  return btoa(bytes) === text ? bytesToHex(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))) : undefined;
}
