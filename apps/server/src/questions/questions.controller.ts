import { Controller } from '@nestjs/common';
import { questionRoutes } from '@readback/contracts';
import { type Call, Called, departure, Route } from '../http/route';
import { Moments } from '../moments/moments';
import { Questions } from './questions';

type Routes = typeof questionRoutes;

@Controller()
export class QuestionsController {
  constructor(
    private readonly questions: Questions,
    private readonly moments: Moments,
  ) {}

  @Route(questionRoutes.list)
  async list(@Called() { caller, query }: Call<Routes['list']>) {
    return this.questions.list(caller, await this.moments.of(caller.workspace, query), query);
  }

  @Route(questionRoutes.get)
  get(@Called() call: Call<Routes['get']>) {
    const { caller, params, query } = call;
    const isPresent = (query.as_of ?? query.as_of_seq ?? query.view) === undefined;
    return query.wait && isPresent
      ? this.questions.closed(caller, params.id, query.wait, departure(call))
      : this.questions.get(caller, params.id, query);
  }
}
