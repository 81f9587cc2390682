/** The log must take a batch of this size: room for the largest event, with what a refusal or a packet adds. */
export const MAX_BATCH_BYTES = 4 * 2 ** 20;
/** What a record costs besides its value, at most. */
export const RECORD_OVERHEAD_BYTES = 1024;
/** What one producer's batch may inflate to. A fetch takes no further batch once it has inflated as much. */
export const INFLATED_BYTES = 32 * 2 ** 20;
/** The header of the empty records that stand in for those of a batch that inflates to more. */
export const OVERSIZED = 'readback-oversized';
