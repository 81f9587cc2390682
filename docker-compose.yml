# Readback's three roles on Kafka, PostgreSQL and S3. No secret has a default, so make them once:
#
#   (umask 077; for name in READBACK_SECRET READBACK_ADMIN_KEY POSTGRES_PASSWORD S3_PASSWORD; do
#     echo "$name=$(openssl rand -hex 32)"; done >> .env)
#   docker compose up --build --wait
name: readback

x-health: &health
  interval: 5s
  timeout: 15s
  retries: 6
  start_period: 60s

# The image's own health check asks /readyz.
x-role: &role
  build: { context: ., dockerfile: infra/Dockerfile }
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  volumes: ['./infra/readback.yaml:/etc/readback.yaml:ro']
  env_file: [{ path: .env, required: false }]
  environment:
    READBACK_SECRET: ${READBACK_SECRET:?see the top of docker-compose.yml}
    READBACK_ADMIN_KEY: ${READBACK_ADMIN_KEY:?see the top of docker-compose.yml}
    DATABASE_URL: postgres://readback:${POSTGRES_PASSWORD:?see the top of docker-compose.yml}@postgres/readback
    KAFKA_BROKERS: kafka:19092
    S3_BUCKET: readback
    S3_ENDPOINT: http://s3:9000
    AWS_ACCESS_KEY_ID: readback
    AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?see the top of docker-compose.yml}
  depends_on:
    kafka: { condition: service_healthy }
    postgres: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }

services:
  api:
    <<: *role
    command: serve --host 0.0.0.0 --config /etc/readback.yaml --roles api
    ports: ['127.0.0.1:7410:7410']

  projector:
    <<: *role
    command: serve --host 0.0.0.0 --config /etc/readback.yaml --roles projector

  verifier:
    <<: *role
    command: serve --host 0.0.0.0 --config /etc/readback.yaml --roles verifier

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    # For producers on this machine that write to inbox topics.
    ports: ['127.0.0.1:9092:9092']
    volumes: ['kafka:/var/lib/kafka/data']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # A lone broker has no replica to fall back on, so it syncs before it acknowledges.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    healthcheck:
      <<: *health
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 --list
      interval: 15s

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: postgres -c jit=off -c shared_buffers=512MB -c max_wal_size=2GB -c max_connections=300
    shm_size: 256mb
    volumes: ['postgres:/var/lib/postgresql']
    environment:
      POSTGRES_USER: readback
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of docker-compose.yml}
    healthcheck:
      <<: *health
      # Over TCP, which the image's temporary first server does not listen on.
      test: pg_isready --host 127.0.0.1 --username readback

  s3:
    # The maintained fork of MinIO, whose own images are no longer published.
    image: &minio pgsty/silo:RELEASE.2026-08-06T00-00-00Z
    restart: unless-stopped
    command: server /data
    volumes: ['s3:/data']
    environment:
      MINIO_ROOT_USER: readback
      MINIO_ROOT_PASSWORD: ${S3_PASSWORD:?see the top of docker-compose.yml}
      MINIO_BROWSER: 'off'
      MINIO_UPDATE: 'off'
    healthcheck:
      <<: *health
      test: curl --fail --silent http://127.0.0.1:9000/minio/health/cluster

  bucket:
    image: *minio
    entrypoint: mc mb --ignore-existing --with-lock s3/readback
    environment:
      MC_HOST_s3: http://readback:${S3_PASSWORD:?see the top of docker-compose.yml}@s3:9000
    depends_on:
      s3: { condition: service_healthy }

volumes:
  kafka:
  postgres:
  s3:
