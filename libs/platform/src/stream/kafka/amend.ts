import ConsumerGroup from 'kafkajs/src/consumer/consumerGroup.js';
import Connection from 'kafkajs/src/network/connection.js';
import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';

/** A frame starts with its size. */
const SIZE_BYTES = 4;

/** Changes the habits of kafkajs 2.2.4 that it has no option for. */
export function amendKafkajs(): void {
  // It would commit a jump to the start or end of the partition, and so hide that records were lost.
  ConsumerGroup.prototype.recoverFromOffsetOutOfRange = (error) => Promise.reject(error);

  // It would set a timer every millisecond on each connection, even with no request waiting.
  const schedule = RequestQueue.prototype.scheduleCheckPendingRequests;
  RequestQueue.prototype.scheduleCheckPendingRequests = function () {
    if (this.pending.length > 0) schedule.call(this);
  };

  // It would send its retries down the connection that has just timed out, which a failover may have left dead.
  const { send, connect } = Connection.prototype;
  Connection.prototype.send = function (request) {
    return send.call(this, request).catch((error: Error) => {
      if (error.name === 'KafkaJSRequestTimeoutError') this.socket?.destroy(error);
      throw error;
    });
  };

  // It would take a new socket's first bytes for the rest of an answer that was cut short, and never find a frame again.
  Connection.prototype.connect = function () {
    if (this.connectionStatus === 'disconnected') {
      this.socket?.removeAllListeners('data');
      [this.chunks, this.bytesBuffered, this.bytesNeeded] = [[], 0, SIZE_BYTES];
    }
    return connect.call(this);
  };
}
