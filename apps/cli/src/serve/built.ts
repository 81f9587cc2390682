/** Loads another program of the built package, which lies beside this one. */
export const loadBuilt = async <T>(name: 'server' | 'demo'): Promise<T> =>
  (await import(new URL(`${name}.js`, import.meta.url).href)) as T;

/** Loads one of the parts that the built server exports. */
export const loadServerPart = async <T>(part: string): Promise<T> =>
  (await loadBuilt<Record<string, () => Promise<T>>>('server'))[part]!();
