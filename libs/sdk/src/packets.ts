import type { Transport } from './transport';

export class Packets {
  constructor(private readonly http: Transport) {}
}
