export const KAFKA_VERSION = '4.4.0';

/** The same as in docker-compose.yml. */
export const IMAGES = {
  kafka: `apache/kafka:${KAFKA_VERSION}`,
  postgres: 'postgres:18',
  // The maintained fork of MinIO, whose own images are no longer published.
  s3: 'pgsty/silo:RELEASE.2026-08-06T00-00-00Z',
};
