import type { Transport } from './transport';

export class Provenance {
  constructor(private readonly http: Transport) {}
}
