services:
  dejadit:
    build: .
    ports: ["127.0.0.1:8700:8700"]
    environment:
      DEJADIT_DATABASE: postgresql://dejadit@database/dejadit
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: [derived:/data]
    depends_on:
      database: {condition: service_healthy}
    stop_grace_period: 45s
    restart: unless-stopped
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: dejadit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: [store:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, dejadit]
      interval: 5s
    restart: unless-stopped
volumes:
  derived:
  store:
