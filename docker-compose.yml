# The demo's stack: the daemon, its three servers, and a simulated DFØ and Orgreg.
#   docker compose up -d
#   docker compose exec dfoimport dfoimport sync
services:
  dfoimport:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
      rabbitmq: {condition: service_healthy}
      simulator: {condition: service_started}
    volumes:
      - ./deploy/compose.yaml:/etc/dfoimport/dfoimport.yaml:ro
      - ./deploy/profiles/university:/etc/dfoimport/profile:ro
    ports: ["127.0.0.1:9464:9464"]
    healthcheck:
      test: [CMD, wget, -q, -O, "-", "http://127.0.0.1:9464/readyz"]
      interval: 10s
      start_period: 30s

  # It needs a console section in deploy/compose.yaml. Then: docker compose --profile console up -d
  console:
    build: .
    profiles: [console]
    command: [console, --listen, "0.0.0.0:9466"]
    restart: unless-stopped
    depends_on:
      dfoimport: {condition: service_healthy}
    volumes:
      - ./deploy/compose.yaml:/etc/dfoimport/dfoimport.yaml:ro
      - ./deploy/profiles/university:/etc/dfoimport/profile:ro
    ports: ["127.0.0.1:9466:9466"]

  simulator:
    build: .
    command: [simulate, --listen, "0.0.0.0:9465"]

  postgres:
    image: postgres:15
    environment: {POSTGRES_USER: dfoimport, POSTGRES_PASSWORD: example}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, dfoimport]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

  rabbitmq:
    image: rabbitmq:4
    hostname: rabbitmq # Its data is filed under the host's name.
    environment: {RABBITMQ_DEFAULT_USER: dfoimport, RABBITMQ_DEFAULT_PASS: example}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    ports: ["127.0.0.1:5672:5672"]
    healthcheck:
      test: [CMD, gosu, rabbitmq, rabbitmq-diagnostics, -q, check_port_connectivity]
      interval: 10s
      timeout: 10s
      retries: 12

volumes:
  postgres:
  redis:
  rabbitmq:
