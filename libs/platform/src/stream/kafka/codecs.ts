import { gunzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import kafkajs from 'kafkajs';
import snappy from 'kafkajs-snappy';
import encodeRecord from 'kafkajs/src/protocol/recordBatch/record/v0/index.js';
import lz4 from 'lz4js';
import { INFLATED_BYTES, OVERSIZED } from './limits';

const LZ4_MAX_RATIO = 255;

/** Each throws a RangeError past the limit. */
const INFLATERS = {
  GZIP: (compressed: Buffer) => gunzipSync(compressed, { maxOutputLength: INFLATED_BYTES }),
  // The format itself cannot inflate more than 22-fold.
  Snappy: (compressed: Buffer) => snappy().decompress(compressed),
  LZ4: (compressed: Buffer) => {
    const target = Buffer.allocUnsafe(Math.min(INFLATED_BYTES, compressed.length * LZ4_MAX_RATIO));
    return Buffer.from(target.subarray(0, bounded(lz4.decompressFrame(compressed, target))));
  },
  ZSTD: (compressed: Buffer) => {
    const chunks: Uint8Array[] = [];
    let size = 0;
    new Decompress((chunk) => {
      size = bounded(size + chunk.length);
      chunks.push(chunk);
    }).push(compressed, true);
    return Buffer.concat(chunks);
  },
};

function bounded(size: number): number {
  if (size > INFLATED_BYTES) throw new RangeError('the batch inflates past the limit');
  return size;
}

/** kafkajs goes on to decode as many records as the batch announces, in the four bytes before the compressed ones. */
function standIns({ buffer, byteOffset }: Buffer): Buffer {
  const length = new DataView(buffer).getInt32(byteOffset - 4);
  const headers = { [OVERSIZED]: '' };
  return Buffer.concat(
    Array.from({ length }, (_, offsetDelta) => encodeRecord({ offsetDelta, value: null, headers }).buffer),
  );
}

/** By the memory of a fetch's response, of which each compressed batch is a slice. */
const inflatedIn = new WeakMap<ArrayBufferLike, number>();

async function decompress(inflate: (compressed: Buffer) => Buffer | Promise<Buffer>, compressed: Buffer) {
  const spend = (bytes: number) => inflatedIn.set(compressed.buffer, (inflatedIn.get(compressed.buffer) ?? 0) + bytes);
  if ((inflatedIn.get(compressed.buffer) ?? 0) >= INFLATED_BYTES) {
    // kafkajs takes this for a response that was cut short: it delivers what came before, and fetches the rest again.
    throw Object.assign(new Error('enough for one fetch'), { name: 'KafkaJSPartialMessageError' });
  }
  try {
    const inflated = await inflate(compressed);
    spend(bounded(inflated.length));
    return inflated;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    spend(INFLATED_BYTES);
    return standIns(compressed);
  }
}

/** Lets every consumer of the process read Kafka's four codecs, in bounded memory. */
export function registerCodecs(): void {
  for (const name of Object.keys(INFLATERS) as (keyof typeof INFLATERS)[]) {
    kafkajs.CompressionCodecs[kafkajs.CompressionTypes[name]] = () => ({
      decompress: (compressed: Buffer) => decompress(INFLATERS[name], compressed),
    });
  }
}
