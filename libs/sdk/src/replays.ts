import type { Transport } from './transport';

export class Replays {
  constructor(private readonly http: Transport) {}
}
