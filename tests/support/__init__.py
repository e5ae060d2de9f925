"""Real parts for tests and benchmarks: sites, proxies, programs and an MCP client, all on loopback."""
