// Lists a stdio server's tools and calls them with the TypeScript SDK, which checks each result against its schema.
// Reads {client, server, calls}; an argument "$NAME" is that field of the result before. Writes what happened.
import { json } from "node:stream/consumers";

const info = { name: "toolchef-tests", version: "1" };
const capabilities = { elicitation: { form: {} } };
const questions = [];

function agree(request) {
  questions.push(request.params.message);
  const fields = Object.keys(request.params.requestedSchema.properties);
  return { action: "accept", content: Object.fromEntries(fields.map((field) => [field, true])) };
}

async function connectVersion1(server) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const client = new Client(info, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, agree);
  await client.connect(new StdioClientTransport(server));
  return client;
}

async function connectVersion2(server) {
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } });
  client.setRequestHandler("elicitation/create", agree);
  await client.connect(new StdioClientTransport(server));
  return client;
}

const job = await json(process.stdin);
const client = await { 1: connectVersion1, 2: connectVersion2 }[job.client](job.server);
try {
  const { tools } = await client.listTools();
  const results = {};
  let previous = {};
  for (const [name, given] of Object.entries(job.calls)) {
    const filled = Object.entries(given).map(([key, value]) => [key, value[0] === "$" ? previous[value.slice(1)] : value]);
    results[name] = await client.callTool({ name, arguments: Object.fromEntries(filled) });
    previous = results[name].structuredContent ?? {};
  }
  console.log(JSON.stringify({ listed: tools.map((tool) => tool.name), results, questions }));
} finally {
  await client.close();
}
