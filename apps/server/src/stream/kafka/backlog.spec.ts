import { Backlog } from './backlog';

const MIB = 2 ** 20;

function setUp() {
  const world = { now: 0, serial: 0 };
  const backlog = new Backlog(() => world.now);
  /** Queues a MiB at a time until it is refused, and gives how many were taken. */
  const flood = (workspace, { partition = 0, most = 1000 } = {}) => {
    for (let taken = 0; taken < most; taken++) {
      try {
        backlog.check(workspace);
      } catch (error) {
        expect(error.code).toBe('overloaded');
        return taken;
      }
      backlog.add(workspace, partition, ++world.serial, MIB);
    }
    return most;
  };
  return { world, backlog, flood };
}

test('a flood is taken as fast as it is projected, and shares its partition', () => {
  const { world, backlog, flood } = setUp();
  expect(flood('a')).toBe(16);
  backlog.projected(0, 3);
  expect(flood('a')).toBe(3);
  expect(flood('b')).toBe(8);
  expect(flood('c', { partition: 1 })).toBe(16);
  for (const partition of [0, 1]) backlog.projected(partition, world.serial);
  expect(backlog.isEmpty).toBe(true);
});

test('Kafka is the buffer during an outage, and publishing goes on at half pace while that is worked off', () => {
  const { world, backlog, flood } = setUp();
  flood('a');
  world.now += 11_000;
  expect(flood('a', { most: 500 })).toBe(500);
  backlog.projected(0, 100);
  expect(flood('a')).toBe(16 + 50);
  backlog.projected(0, 200);
  expect(flood('a')).toBe(50);
  world.now += 11_000;
  expect(flood('a', { most: 10_000 })).toBeLessThan(8192);
});
