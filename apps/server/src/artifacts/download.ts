import type { EventOf } from '@readback/contracts';
import type { OutgoingHttpHeaders } from 'node:http';
import { plain } from '../schema/keys';

/** RFC 6266, with the last segment of a name: in plain ASCII for old clients, and in full by RFC 8187. */
function attachment(name: string): string {
  const last = plain(name.split(/[/\\]/).findLast((segment) => /[^. ]/.test(segment)) ?? 'artifact');
  const file = last.replace(/\p{Bidi_Control}/gu, '_');
  const ascii = file.replace(/[^\x20-\x7e]|["%;]/gu, '_');
  const encoded = encodeURIComponent(file).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${ascii}"${ascii === file ? '' : `; filename*=UTF-8''${encoded}`}`;
}

/** Whatever an artifact holds, a browser saves it and never runs it. */
export const downloadHeaders = ({ sha256, size, name, media_type }: EventOf<'artifact'>): OutgoingHttpHeaders => ({
  'content-type': media_type ?? 'application/octet-stream',
  'content-length': size,
  'content-disposition': attachment(name ?? sha256),
  'content-security-policy': "default-src 'none'; sandbox",
  'cache-control': 'private, no-transform',
  etag: `"${sha256}"`,
});
