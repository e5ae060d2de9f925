"""MCP over HTTP, for one machine or a team."""
