// OTLP's JSON form written as protobuf field by field, so that the decoder's descriptors are not checked by themselves.
import protobuf from 'protobufjs';

type Fields = Record<string, [field: number, type: string]>;

const MESSAGES: Record<string, Fields> = {
  request: { resourceSpans: [1, 'group'] },
  group: { resource: [1, 'resource'], scopeSpans: [2, 'scope'] },
  resource: { attributes: [1, 'pair'] },
  scope: { spans: [2, 'span'] },
  span: {
    traceId: [1, 'hex'],
    spanId: [2, 'hex'],
    parentSpanId: [4, 'hex'],
    name: [5, 'utf8'],
    kind: [6, 'varint'],
    startTimeUnixNano: [7, 'fixed'],
    endTimeUnixNano: [8, 'fixed'],
    attributes: [9, 'pair'],
    events: [11, 'event'],
    status: [15, 'status'],
  },
  event: { timeUnixNano: [1, 'fixed'], name: [2, 'utf8'], attributes: [3, 'pair'] },
  status: { message: [2, 'utf8'], code: [3, 'varint'] },
  pair: { key: [1, 'utf8'], value: [2, 'value'] },
  value: {
    stringValue: [1, 'utf8'],
    boolValue: [2, 'varint'],
    intValue: [3, 'varint'],
    doubleValue: [4, 'double'],
    arrayValue: [5, 'list'],
    kvlistValue: [6, 'pairs'],
    bytesValue: [7, 'base64'],
  },
  list: { values: [1, 'value'] },
  pairs: { values: [1, 'pair'] },
};

export function protobufOf(message: object, type = 'request'): Buffer {
  const writer = protobuf.Writer.create();
  for (const [key, [field, kind]] of Object.entries(MESSAGES[type]!)) {
    for (const value of [(message as Record<string, unknown>)[key] ?? []].flat()) {
      const tag = (wireType: number) => writer.uint32(field * 8 + wireType);
      if (kind === 'varint') tag(0).int64(BigInt(value as string).toString());
      else if (kind === 'fixed') tag(1).fixed64(value as string);
      else if (kind === 'double') tag(1).double(Number(value));
      else if (kind in MESSAGES) tag(2).bytes(protobufOf(value as object, kind));
      else tag(2).bytes(Buffer.from(value as string, kind as BufferEncoding));
    }
  }
  return Buffer.from(writer.finish());
}
