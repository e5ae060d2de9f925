# Two replicas behind nginx, with Valkey and SearXNG. Put fullchain.pem and privkey.pem into ./tls, then:
#   MCP_PUBLIC_HOSTS=mcp.example.org MCP_AUTH_TOKEN=... docker compose up -d --build
x-replica: &replica
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  stop_grace_period: 60s # a call may take 50 s
  shm_size: 256m
  # Chromium's sandbox needs user namespaces, which Docker's default filter forbids.
  security_opt: ["seccomp=unconfined", "no-new-privileges=true"]
  environment:
    MCP_AUTH_TOKEN: ${MCP_AUTH_TOKEN:?set it to a long random string}
    MCP_PUBLIC_HOSTS: ${MCP_PUBLIC_HOSTS:?set it to the host name that clients use}
    CACHE_REDIS_URL: redis://valkey:6379
    CACHE_MAX_SIZE: "268435456"
    SEARXNG_URL: http://searxng:8080
  depends_on: [valkey, searxng]

services:
  mcp-1: *replica
  mcp-2: *replica

  nginx:
    image: docker.io/library/nginx:stable-alpine
    restart: unless-stopped
    ports:
      - "443:443"
    volumes:
      - ../nginx/team.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    depends_on:
      # nginx looks the replicas up once, so it restarts when they are replaced.
      mcp-1: { condition: service_healthy, restart: true }
      mcp-2: { condition: service_healthy, restart: true }

  valkey:
    image: docker.io/valkey/valkey:8-alpine
    restart: unless-stopped
    command: [valkey-server, --save, "", --appendonly, "no"]

  searxng:
    extends: { file: ../searxng/compose.yaml, service: searxng }
    ports: !reset []

volumes:
  searxng-cache:
