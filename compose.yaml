# POSTGRES_PASSWORD=… SHELFGRAPH_KEY=… docker compose up
# The password goes into a URL, so keep it to letters and digits.

x-shelfgraph: &shelfgraph
  build: .
  restart: unless-stopped
  environment:
    SHELFGRAPH_DATABASE: postgres://shelfgraph:${POSTGRES_PASSWORD:?choose a password}@postgres/shelfgraph
    SHELFGRAPH_REDIS: redis://redis
    SHELFGRAPH_KEY: ${SHELFGRAPH_KEY:-}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  serve:
    <<: *shelfgraph
    command: [serve, --no-workers]
    ports: ["127.0.0.1:8080:8080"]

  work:
    <<: *shelfgraph
    command: [work]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=512MB, -c, max_wal_size=4GB, -c, max_connections=200]
    environment:
      POSTGRES_USER: shelfgraph
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, shelfgraph]
      interval: 2s
      retries: 30

  # It holds nothing that the database does not, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  postgres:
