# PostgreSQL, the API with the console, and two workers. docs/install.md says how to start it.
name: weft

x-weft: &weft
  build: .
  init: true
  restart: unless-stopped
  # A stopping worker waits for calls that cannot be repeated, so keep this above your longest timeoutMs.
  stop_grace_period: 2m
  depends_on:
    database:
      condition: service_healthy

x-settings: &settings
  DATABASE_URL: postgres://weft@database:5432/weft
  # Apart from the URL, where some characters would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
  WEFT_SECRET_KEY: ${WEFT_SECRET_KEY:?Set it in .env}
  WEFT_FALLBACK_SECRET_KEYS: ${WEFT_FALLBACK_SECRET_KEYS:-}
  WEFT_PUBLIC_URL: ${WEFT_PUBLIC_URL:-http://127.0.0.1:4000}
  WEFT_EGRESS_ALLOW: ${WEFT_EGRESS_ALLOW:-}

services:
  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: weft
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the server that first fills the volume listens on a socket alone, and then stops.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=weft]
      interval: 5s
      start_period: 60s

  api:
    <<: *weft
    command: [serve, --no-worker]
    environment:
      <<: *settings
      WEFT_OPERATOR_KEY: ${WEFT_OPERATOR_KEY:?Set it in .env}
      WEFT_TRUSTED_PROXIES: ${WEFT_TRUSTED_PROXIES:-}
    ports:
      - 127.0.0.1:4000:4000

  worker:
    <<: *weft
    command: [worker]
    environment: *settings
    deploy:
      replicas: 2

volumes:
  database:
