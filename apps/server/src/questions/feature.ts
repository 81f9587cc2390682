import type { Feature } from '../feature';
import { Questions } from './questions';
import { QuestionsController } from './questions.controller';
import { questionsSchema } from './questions.migration';
import { Timeouts } from './timeouts';

export const questionsFeature: Feature = {
  providers: [Questions],
  controllers: [QuestionsController],
  verifier: [Timeouts],
  migrations: [questionsSchema],
};
