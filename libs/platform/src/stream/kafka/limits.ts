/** The log must take a batch of this size: room for the largest event, with what a refusal or a packet adds. */
export const MAX_BATCH_BYTES = 4 * 2 ** 20;
/** What a record costs besides its value, at most. */
export const RECORD_OVERHEAD_BYTES = 1024;
