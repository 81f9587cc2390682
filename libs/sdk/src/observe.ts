import { isObject } from '@readback/contracts';
import type { ItemInput } from './item-input';

export interface ObserveOptions<A extends unknown[], T> {
  /** What to record as `arguments`. The default is the only argument, or the list of several. */
  arguments?: (...args: A) => unknown;
  /** What to record as `output`. The default is what the tool returned. */
  output?: (returned: T) => unknown;
  /** Whether the call succeeded. By default it did, unless it threw or returned `ok: false` or `isError: true`. */
  ok?: (returned: T) => boolean | undefined;
  /** The provider's own id for the effect, by which its acknowledgement binds. */
  providerId?: (returned: T) => string | number | bigint | undefined;
}

type Fields<T extends 'action' | 'result'> = Omit<ItemInput<T>, 'type' | 'run' | 'call_id'>;

/** Records the start of a call, and gives the function that records its end. Neither throws, whatever `make` does. */
export type BeginCall = (make: () => Fields<'action'>) => (make: () => Fields<'result'>) => void;

function succeeded(returned: unknown): boolean | undefined {
  if (!isObject(returned)) return true;
  // A stream has done nothing yet when it is returned.
  if (Symbol.asyncIterator in returned) return undefined;
  return returned.ok !== false && returned.isError !== true;
}

const isThenable = (value: unknown) => typeof (value as Partial<PromiseLike<unknown>> | null)?.then === 'function';

/** The tool, recording each call. It returns and throws what the tool does, and stays synchronous if the tool is. */
export function observed<A extends unknown[], R>(
  name: string,
  tool: (...args: A) => R,
  options: ObserveOptions<A, Awaited<R>>,
  begin: BeginCall,
): (...args: A) => R {
  const { output = (returned) => returned, ok = succeeded, providerId } = options;
  const argumentsOf = options.arguments ?? ((...args: A) => (args.length > 1 ? args : args[0]));

  return function (this: unknown, ...args) {
    const end = begin(() => ({ name, arguments: argumentsOf(...args) }));
    const onReturn = (value: Awaited<R>) =>
      end(() => ({ ok: ok(value), output: output(value), provider_id: providerId?.(value) }));
    const onThrow = (error: unknown) => end(() => ({ ok: false, output: { error } }));

    let returned: R;
    try {
      returned = tool.apply(this, args);
    } catch (error) {
      onThrow(error);
      throw error;
    }
    if (!isThenable(returned)) {
      onReturn(returned as Awaited<R>);
      return returned;
    }
    const outcome = Promise.resolve(returned);
    outcome.then(onReturn, onThrow);
    // A lazy thenable, such as a query builder, would run again if the caller awaited it too.
    return returned instanceof Promise ? returned : (outcome as R);
  };
}
