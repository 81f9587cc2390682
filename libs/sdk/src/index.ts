export type { Accepted, Claim, Entry, ItemInput, Page, PublishAnswer, Rejected } from '@readback/contracts';
export { Batch, freeze, type Frozen } from './batch';
export type { ClaimQuery } from './claims';
export { RequestError, type RequestErrorCode } from './errors';
export type { EventQuery } from './events';
export { everyItem } from './paging';
export { type Definitions, Readback, type ReadbackOptions } from './readback';
export type { RunQuery, RunReport } from './runs';
export type { CallOptions, Endpoint } from './transport';
