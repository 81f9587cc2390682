import type { Transport } from './transport';

export class Changes {
  constructor(private readonly http: Transport) {}
}
