export const EXIT = {
  /** The command did its work, and the answer is no: an item was rejected, or a claim is contradicted. */
  negative: 1,
  /** The command could not do its work: wrong usage, a bad file, no connection or a refused request. */
  failed: 2,
} as const;
