import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '@readback/contracts';
import { decodeTraceRequest } from './protobuf';
import { protobufOf } from './testing/wire';
import { translateTraces } from './traces';

const folder = join(process.env.READBACK_TEST_DATA ?? '../shared/data', 'otlp/requests');

test.each(readdirSync(folder))('%s gives the same items as protobuf', (file) => {
  const text = readFileSync(join(folder, file), 'utf8');
  for (const request of (file.endsWith('.jsonl') ? text.trim().split('\n') : [text]).map(parseJson)) {
    const translation = translateTraces(request);
    expect(translation.unused).toEqual([]);
    expect(translateTraces(decodeTraceRequest(protobufOf(request)))).toEqual(translation);
  }
});
