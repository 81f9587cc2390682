// Real Kafka, PostgreSQL and MinIO on loopback: node tools/cluster.mjs test [JEST ARGUMENTS] | up
process.argv.splice(2, 0, 'e2e/src/stack/main.ts');
await import('./run-ts.mjs');
