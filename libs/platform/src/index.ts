export { type EmbeddedPostgres, startEmbeddedPostgres } from './database/embedded';
export { openObjectStore } from './objects/open';
export type { ObjectStore, StoredArtifact } from './objects/store';
export { COPY_NULL, copyField, type Copying, copyInto } from './database/copy';
export { Database, type Migration, type Sql, type Transaction } from './database/database';
export { Listener } from './database/listener';
export { GroupCommit } from './stream/group-commit';
