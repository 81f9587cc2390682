declare module 'kafkajs-snappy' {
  export default function codec(): { decompress(compressed: Buffer): Promise<Buffer> };
}

declare module 'lz4js' {
  /** Gives the inflated length, also when `target` is too short for it. */
  const lz4: { decompressFrame(source: Uint8Array, target: Uint8Array): number };
  export default lz4;
}

declare module 'kafkajs/src/network/requestQueue/index.js' {
  export default class RequestQueue {
    pending: unknown[];
    scheduleCheckPendingRequests: (this: RequestQueue) => void;
  }
}

declare module 'kafkajs/src/protocol/recordBatch/record/v0/index.js' {
  export default function encodeRecord(record: { offsetDelta: number; value: null; headers: Record<string, string> }): {
    buffer: Buffer;
  };
}

declare module 'kafkajs/src/consumer/consumerGroup.js' {
  export default class ConsumerGroup {
    recoverFromOffsetOutOfRange: (error: Error) => Promise<void>;
  }
}
declare module 'kafkajs/src/network/connection.js' {
  export default class Connection {
    socket?: import('node:net').Socket;
    chunks: Buffer[];
    bytesBuffered: number;
    bytesNeeded: number;
    connectionStatus: string;
    connect: (this: Connection) => Promise<boolean>;
    send: (this: Connection, request: unknown) => Promise<unknown>;
  }
}
