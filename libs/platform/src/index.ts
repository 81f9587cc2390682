export { type EmbeddedPostgres, startEmbeddedPostgres } from './database/embedded';
