import type { Feature } from '../feature';
import { Provenance } from './provenance';
import { ProvenanceController } from './provenance.controller';
import { provenanceSchema } from './provenance.migration';

export const provenanceFeature: Feature = {
  providers: [Provenance],
  controllers: [ProvenanceController],
  migrations: [provenanceSchema],
};
