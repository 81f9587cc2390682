export { type EmbeddedPostgres, startEmbeddedPostgres } from './database/embedded';
export { openObjectStore } from './objects/open';
export type { ObjectStore, StoredArtifact } from './objects/store';
