import type { Dispatcher } from 'undici';

export interface Answer {
  status: number;
  body: Buffer;
}

/**
 * One GET that must be over by `deadline`, a time of `performance.now()`. A handler does without the stream and the
 * AbortSignal of `request`, which cost as much as the exchange itself.
 */
export const fetchAnswer = (pool: Dispatcher, path: string, headers: Record<string, string>, deadline: number) =>
  new Promise<Answer>((resolve, reject) => {
    const parts: Buffer[] = [];
    let [status, controller, late]: [number, Dispatcher.DispatchController?, Error?] = [0];
    const timer = setTimeout(
      () => {
        reject((late = new Error('timeout')));
        controller?.abort(late);
      },
      Math.max(0, Math.ceil(deadline - performance.now())),
    );
    pool.dispatch(
      { method: 'GET', path, headers },
      {
        onRequestStart: (started) => (late ? started.abort(late) : void (controller = started)),
        onResponseStart: (_, code) => void (status = code),
        onResponseData: (_, part) => void parts.push(part),
        onResponseEnd() {
          clearTimeout(timer);
          resolve({ status, body: Buffer.concat(parts) });
        },
        onResponseError(_, error) {
          clearTimeout(timer);
          reject(error);
        },
      },
    );
  });
