import { createRequire } from 'node:module';
import type * as Testcontainers from 'testcontainers';
import { LOOPBACK } from './ports';
import type { Runner, Site } from './service';

// Required at run time, because its optional native modules cannot be bundled.
const { GenericContainer, getContainerRuntimeClient, Network, Wait } = createRequire(import.meta.url)(
  'testcontainers',
) as typeof Testcontainers;

const STOP_TIMEOUT_SECONDS = 60;

export interface ContainerSpec {
  image: string;
  /** Each is published on loopback under its own number. */
  ports: number[];
  entrypoint?: string[];
  command: string[];
  env?: Record<string, string>;
  /** Contents by absolute path. */
  files?: Record<string, string>;
  /** By which the stack's other containers reach this one. */
  alias: string;
}

class LoopbackContainer extends GenericContainer {
  // Testcontainers would publish on every interface.
  protected override beforeContainerCreated(): Promise<void> {
    for (const bindings of Object.values(this.hostConfig.PortBindings as Record<string, { HostIp?: string }[]>)) {
      for (const binding of bindings) binding.HostIp = LOOPBACK;
    }
    return Promise.resolve();
  }
}

const networks = new WeakMap<Site, Promise<Testcontainers.StartedNetwork>>();

function networkOf(site: Site): Promise<Testcontainers.StartedNetwork> {
  const known = networks.get(site);
  if (known) return known;
  const network = new Network().start();
  networks.set(site, network);
  site.onStop(async () => (await network).stop());
  return network;
}

/** Creates the container, already running. Later starts reuse it, and so its data. */
export async function containerRunner(site: Site, spec: ContainerSpec): Promise<Runner> {
  const builder = new LoopbackContainer(spec.image)
    .withNetwork(await networkOf(site))
    .withNetworkAliases(spec.alias)
    .withExposedPorts(...spec.ports.map((port) => ({ container: port, host: port })))
    .withCommand(spec.command)
    .withEnvironment(spec.env ?? {})
    .withCopyContentToContainer(Object.entries(spec.files ?? {}).map(([target, content]) => ({ target, content })))
    // The service's own probe decides when it is ready.
    .withWaitStrategy(Wait.forAll([]));
  if (spec.entrypoint) builder.withEntrypoint(spec.entrypoint);
  const started = await builder.start();
  site.onStop(() => started.stop());

  const container = (await getContainerRuntimeClient()).container.getById(started.getId());
  const isRunning = async () => (await container.inspect()).State.Running;
  return {
    async begin() {
      await container.start();
    },
    async end(signal) {
      if (!(await isRunning())) return;
      await (signal === 'SIGKILL' ? container.kill() : container.stop({ t: STOP_TIMEOUT_SECONDS }));
      await container.wait();
    },
    isRunning,
    log: async () => String(await container.logs({ stdout: true, stderr: true, tail: 50 })),
  };
}
