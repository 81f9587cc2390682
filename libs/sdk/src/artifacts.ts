import type { Transport } from './transport';

export class Artifacts {
  constructor(private readonly http: Transport) {}
}
