import ConsumerGroup from 'kafkajs/src/consumer/consumerGroup.js';
import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';

/** Changes two habits of kafkajs 2.2.4 that it has no option for. */
export function amendKafkajs(): void {
  // It would commit a jump to the start or end of the partition, and so hide that records were lost.
  ConsumerGroup.prototype.recoverFromOffsetOutOfRange = (error) => Promise.reject(error);

  // It would set a timer every millisecond on each connection, even with no request waiting.
  const schedule = RequestQueue.prototype.scheduleCheckPendingRequests;
  RequestQueue.prototype.scheduleCheckPendingRequests = function () {
    if (this.pending.length > 0) schedule.call(this);
  };
}
