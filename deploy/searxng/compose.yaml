# SearXNG alone, for this machine only. Then: SEARXNG_URL=http://127.0.0.1:8080
#   docker compose up -d
#   SEARXNG_PROFILE=china docker compose up -d     (engines that mainland China can reach)
services:
  searxng:
    image: docker.io/searxng/searxng:latest
    restart: unless-stopped
    ports:
      - "127.0.0.1:${SEARXNG_PORT:-8080}:8080"
    volumes:
      - ./${SEARXNG_PROFILE:-global}.yml:/etc/searxng/settings.yml:ro
      - searxng-cache:/var/cache/searxng
    environment:
      FORCE_OWNERSHIP: "false"
    # A new secret at each start. It signs only image links and the limiter's tokens, and neither is in use.
    entrypoint:
      - /bin/sh
      - -c
      - SEARXNG_SECRET=$$(head -c 32 /dev/urandom | sha256sum | cut -c 1-64) exec /usr/local/searxng/entrypoint.sh
    healthcheck:
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:8080/healthz"]
      interval: 30s
      timeout: 5s
      start_period: 30s

volumes:
  searxng-cache:
