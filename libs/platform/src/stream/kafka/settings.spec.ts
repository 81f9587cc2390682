import { kafkaSettingsOf } from './settings';

const settings = (env) => kafkaSettingsOf({ KAFKA_BROKERS: 'one:9092', ...env });
const SASL = { KAFKA_SASL_MECHANISM: 'SCRAM-SHA-512', KAFKA_SASL_USERNAME: 'name', KAFKA_SASL_PASSWORD: 'password' };

test('takes brokers as people list them, and empty variables as unset', () => {
  expect(settings({ KAFKA_BROKERS: ' one:9092, two:9092,', KAFKA_TOPIC: '', KAFKA_TLS: '' })).toEqual({
    brokers: ['one:9092', 'two:9092'],
    topic: 'readback.log',
    partitions: 12,
  });
});

test('sends a password only over TLS, unless told otherwise', () => {
  expect(settings(SASL)).toMatchObject({ ssl: {}, sasl: { mechanism: 'scram-sha-512' } });
  expect(settings(SASL).ssl).toBeDefined();
  expect(settings({ ...SASL, KAFKA_TLS: 'False' }).ssl).toBeUndefined();
});

test.each([
  [{ KAFKA_BROKERS: 'SSL://one:9092' }, 'KAFKA_BROKERS must be host:port'],
  [{ KAFKA_TOPIC: 'a log' }, 'KAFKA_TOPIC'],
  [{ KAFKA_PARTITIONS: '0' }, 'KAFKA_PARTITIONS'],
  [{ KAFKA_TLS: 'yes' }, 'true or false'],
  [{ KAFKA_TLS_CA_FILE: 'no-such-file.pem' }, /KAFKA_TLS_CA_FILE: .*ENOENT/],
  [{ KAFKA_TLS_CERT_FILE: 'LICENSE' }, 'go together'],
  [{ KAFKA_TLS_CA_FILE: 'LICENSE', KAFKA_TLS: 'false' }, 'a certificate file is set'],
  [{ ...SASL, KAFKA_SASL_MECHANISM: '' }, 'KAFKA_SASL_MECHANISM'],
  [{ ...SASL, KAFKA_SASL_PASSWORD: '' }, 'needs both'],
])('refuses %j', (env, cause) => {
  expect(() => settings(env)).toThrow(cause);
});
