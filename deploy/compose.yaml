# The gateway on PostgreSQL. docs/deployment.md lists the four variables to set.
name: context-gateway

services:
  gateway:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      GATEWAY_CONFIG: /etc/gateway.yaml
      GATEWAY_STATE: postgresql://gateway@database/gateway
      PGPASSWORD: ${DATABASE_PASSWORD:?choose a password for the database}
      GATEWAY_ACCESS_KEY: ${GATEWAY_ACCESS_KEY:?make one with `gateway key`}
      UPSTREAM_API_KEY: ${UPSTREAM_API_KEY:?give the key of the model server}
    command: [serve, --host, 0.0.0.0, --workspace, /workspace]
    ports:
      - 127.0.0.1:8787:8787
    volumes:
      - ./gateway.yaml:/etc/gateway.yaml:ro
      # Recorded memories go to the database, so the folder is only read.
      - ${WORKSPACE:?give the folder with MEMORY.md}:/workspace:ro
      - data:/data
    depends_on:
      database:
        condition: service_healthy
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 630s # longer than server.shutdown_seconds
    restart: unless-stopped

  database:
    image: pgvector/pgvector:pg17
    environment:
      POSTGRES_USER: gateway
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it sets itself up, the server answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gateway]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  data:
  database:
