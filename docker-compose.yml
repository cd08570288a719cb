# Praxino for a lab. `script/make-env DOMAIN` writes the secrets to .env; see docs/running.md.
name: praxino

x-praxino: &praxino
  build:
    context: .
    args: { MODELS: "${PRAXINO_WITH_MODELS:-}" }
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  logging: { driver: local }
  environment:
    DATABASE_URL: postgres://praxino:${POSTGRES_PASSWORD:?run script/make-env}@postgres:5432/praxino
    REDIS_URL: redis://:${REDIS_PASSWORD:?run script/make-env}@redis:6379/0
    STORAGE_URL: s3://praxino:${STORE_SECRET:?run script/make-env}@praxino?endpoint=http://store:8333
    PRAXINO_SECRET_KEY: ${PRAXINO_SECRET_KEY:?run script/make-env}
    PRAXINO_VAULT_KEY: ${PRAXINO_VAULT_KEY:?run script/make-env}
    PRAXINO_PUBLIC_URL: https://${PRAXINO_DOMAIN:?run script/make-env}
    PRAXINO_PROXY: "*" # Only the proxy publishes a port.
    PRAXINO_METRICS_TOKEN: ${PRAXINO_METRICS_TOKEN:-}
    PRAXINO_LOG: json

x-background: &background
  <<: *praxino
  depends_on:
    web: { condition: service_healthy } # It makes and upgrades the tables.
  healthcheck:
    test: ["CMD-SHELL", "find $$PRAXINO_HOME/alive -mmin -1 | grep -q alive"]

services:
  proxy:
    image: caddy:2.11
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    configs: [{ source: proxy, target: /etc/caddy/Caddyfile }]
    ports: ["80:80", "443:443"]
    volumes: ["proxy:/data"]
    restart: unless-stopped
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]

  web:
    <<: *praxino
    command: [praxino, serve, --no-browser, --host, 0.0.0.0, --port, "8000"]
    deploy: { replicas: 2 }
    volumes: ["web:/data"] # Scratch files, and the backup that an upgrade takes.
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
      store: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 10m

  studies-worker:
    <<: *background
    command: [praxino, worker, --lanes, studies]

  media-worker:
    <<: *background
    command: [praxino, worker, --lanes, media, assist]

  heavy-worker:
    <<: *background
    command: [praxino, worker, --lanes, heavy]

  scheduler:
    <<: *background
    command: [praxino, scheduler]

  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: praxino
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, praxino]
      interval: 5s
      start_period: 1m

  redis: # It holds only wake-up calls, so it keeps nothing.
    image: redis:7
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}", --save, "", --maxmemory, 64mb, --maxmemory-policy, allkeys-lru]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    restart: unless-stopped
    healthcheck:
      test: ["CMD-SHELL", "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s

  store: # Only its S3 gateway is open to the other services.
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: praxino
      AWS_SECRET_ACCESS_KEY: ${STORE_SECRET}
    volumes: ["store:/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 1m

configs:
  proxy:
    content: |
      {
        admin off
      }
      ${PRAXINO_DOMAIN} {
        respond /metrics 404
        reverse_proxy {
          dynamic a web 8000
          lb_policy least_conn
          lb_try_duration 10s
          fail_duration 2s
        }
      }

volumes: { proxy: {}, web: {}, postgres: {}, store: {} }
