// The TypeScript SDK's client calls every tool over each transport.
// node client.js SERVER_URL PAGE_URL STDIO_COMMAND...
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [server, url, command, ...args] = process.argv.slice(2);
const calls = {
  web_search: [{ query: "pump" }, url],
  web_fetch: [{ url }, "twice a second"],
  web_search_and_fetch: [{ query: "pump" }, "twice a second"],
  web_crawl: [{ url }, "Nothing remains"],
  web_recall: [{ query: "tank" }, "twice a second"],
  web_extract: [{ url, schema: { type: "object", properties: { name: { type: "string" } } } }, '{"name":"Pumps"}'],
};
const transports = {
  stdio: () => new StdioClientTransport({ command, args, env: process.env }),
  http: () => new StreamableHTTPClientTransport(new URL("/mcp", server)),
  sse: () => new SSEClientTransport(new URL("/sse", server)),
};

for (const [kind, transport] of Object.entries(transports)) {
  const client = new Client({ name: "check", version: "1" });
  await client.connect(transport());
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map(({ name }) => name).sort(), Object.keys(calls).sort());
  for (const [name, [given, expected]] of Object.entries(calls)) {
    const { isError, content } = await client.callTool({ name, arguments: given });
    assert.ok(!isError && content[0].text.includes(expected), `${name} over ${kind}: ${content[0].text}`);
  }
  await client.close();
  console.log(`${kind}: ${tools.length} tools answered`);
}
