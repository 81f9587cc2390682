import { Catch, Controller, type RpcExceptionFilter, UseFilters } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import type { Delivery } from '@readback/platform';
import { type Observable, throwError } from 'rxjs';
import { DELIVERY } from './batch-transport';
import type { Inbox } from './inbox';

/** Gives the transport a failure as it is, so that the consumer can name the cause and try again. */
@Catch()
class Unchanged implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

@Controller()
@UseFilters(new Unchanged())
export class InboxController {
  @EventPattern<string>(DELIVERY)
  receive(@Payload() delivery: Delivery, @Ctx() inbox: Inbox): Promise<void> {
    return inbox.receive(delivery);
  }
}
