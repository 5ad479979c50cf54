# Untested: this file passes `docker compose config`, but no container engine has run it.
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose up --detach
#   docker compose exec repute repute token create --role admin

name: repute

services:
  repute:
    build: .
    environment:
      REPUTE_DATABASE: postgres://repute@postgres/repute?sslmode=disable
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD, for example in .env}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s # longer than the server takes to drain
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: repute
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=repute]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
