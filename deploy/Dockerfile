# From the repository's root: docker build -f deploy/Dockerfile -t web-fetch-mcp .
FROM docker.io/library/python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /opt/source/
COPY src /opt/source/src
RUN pip install --no-cache-dir -c /opt/source/constraints.txt "/opt/source[browser,redis]" \
    && useradd --create-home --uid 10001 reader

USER reader
WORKDIR /home/reader
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["web-fetch-mcp"]
CMD ["serve", "--host", "0.0.0.0"]
