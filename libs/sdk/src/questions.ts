import type { Transport } from './transport';

export class Questions {
  constructor(private readonly http: Transport) {}
}
