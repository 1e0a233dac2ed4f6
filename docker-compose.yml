# Put TAXOFIT_API_KEYS and POSTGRES_PASSWORD in .env, then: docker compose up --build
x-settings: &settings
  TAXOFIT_BROKER_URL: redis://redis:6379/0
  TAXOFIT_DATABASE_URL: postgresql://taxofit@postgres:5432/taxofit
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}

x-taxofit: &taxofit
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 35s
  environment: *settings
  volumes: [data:/data]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  api:
    <<: *taxofit
    command: [serve, --host, 0.0.0.0, --port, "8000", --workers, "2"]
    ports: ["${TAXOFIT_PORT:-127.0.0.1:8000}:8000"]
    environment:
      <<: *settings
      TAXOFIT_API_KEYS: ${TAXOFIT_API_KEYS:?Set TAXOFIT_API_KEYS}
      TAXOFIT_READ_KEYS: ${TAXOFIT_READ_KEYS:-}

  worker:
    <<: *taxofit
    command: [worker, --queue, cpu]
    healthcheck: {disable: true}

  gpu-worker:
    <<: *taxofit
    profiles: [gpu]
    build: {context: ., args: {TORCH: cuda, CUDA: "${TAXOFIT_CUDA:-cu126}"}}
    command: [worker, --queue, gpu]
    healthcheck: {disable: true}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  redis:
    image: redis:7-alpine
    # Jobs live in PostgreSQL, so Redis need keep nothing.
    command: [redis-server, --save, ""]
    restart: unless-stopped
    healthcheck: {test: [CMD, redis-cli, ping], interval: 5s}

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: taxofit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, taxofit], interval: 5s}

volumes:
  data:
  postgres:
