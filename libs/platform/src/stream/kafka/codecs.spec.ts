import { gzipSync } from 'node:zlib';
import kafkajs from 'kafkajs';
import { registerCodecs } from './codecs';
import { INFLATED_BYTES } from './limits';

registerCodecs();
const { decompress } = kafkajs.CompressionCodecs[kafkajs.CompressionTypes.GZIP]();

test('ends a fetch that has inflated enough, and lets the next one go on', async () => {
  const batch = gzipSync(Buffer.alloc(INFLATED_BYTES / 2));
  const fetch = () => Buffer.alloc(batch.length, batch);
  const response = fetch();
  for (let count = 0; count < 2; count++) expect((await decompress(response)).length).toBe(INFLATED_BYTES / 2);
  await expect(decompress(response)).rejects.toMatchObject({ name: new kafkajs.KafkaJSPartialMessageError('').name });
  expect((await decompress(fetch())).length).toBe(INFLATED_BYTES / 2);
});
