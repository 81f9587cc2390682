import type { Transport } from './transport';

export class Log {
  constructor(private readonly http: Transport) {}
}
