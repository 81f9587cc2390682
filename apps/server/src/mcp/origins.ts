const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

/**
 * Tells whether a request with an Origin header may use MCP. The Host header proves nothing here: a page that has
 * rebound its own name to this server sends both alike. `listed` is a comma-separated list of further origins.
 */
export function originCheck(listed = ''): (origin: string | undefined) => boolean {
  const origins = new Set(listed.split(',').map((origin) => origin.trim().toLowerCase().replace(/\/$/, '')));
  origins.delete('');
  return (origin) =>
    origin === undefined || origins.has(origin.toLowerCase()) || LOOPBACK.includes(URL.parse(origin)?.hostname ?? '');
}
