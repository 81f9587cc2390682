import { once } from 'node:events';
import { createServer } from 'node:net';
import ConnectionPool from 'kafkajs/src/network/connectionPool.js';
import socketFactory from 'kafkajs/src/network/socketFactory.js';
import apiVersions from 'kafkajs/src/protocol/requests/apiVersions/v0/request.js';
import { amendKafkajs } from './amend';

amendKafkajs();

const logger = { namespace: () => logger, debug() {}, error() {}, warn() {} };
const response = { decode: (payload) => payload, parse: String };

it.each([
  ['goes dead', () => {}],
  ['is cut in the middle of an answer', (socket) => socket.end(Buffer.from([0, 0, 1, 0, 7]))],
])('gets answers again after a connection %s', async (_what, fail) => {
  let connections = 0;
  const server = createServer((socket) => {
    const isFirst = connections++ === 0;
    socket.on('error', () => {}).unref();
    socket.on('data', (request) => {
      const correlationId = request.subarray(8, 12);
      if (isFirst) fail(socket);
      else socket.write(Buffer.concat([Buffer.from([0, 0, 0, 6]), correlationId, Buffer.from('ok')]));
    });
  }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const settings = { host: '127.0.0.1', port: server.address().port, connectionTimeout: 30_000, requestTimeout: 1_000 };
  const pool = new ConnectionPool({ ...settings, logger, socketFactory: socketFactory() });
  const ask = () => pool.send({ request: apiVersions(), response }).catch(({ name }) => name);

  const answers = [];
  while (answers.length < 5 && answers.at(-1) !== 'ok') answers.push(await ask());
  await pool.destroy();
  server.close();
  expect(answers[0]).toMatch(/^KafkaJS/);
  expect(answers.at(-1)).toBe('ok');
});
