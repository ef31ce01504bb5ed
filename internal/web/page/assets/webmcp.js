// Offers a browser's agent four tools that only read. The server gives their answers.

/**
 * @typedef {{name: string, description: string, inputSchema: object, annotations: object, execute: (input: {query?: string}) => Promise<unknown>}} Tool
 * @typedef {{modelContext?: {registerTool: (tool: Tool) => unknown}}} Host
 */

/** @param {string} path */
async function ask(path) {
  const answer = await fetch(path);
  if (!answer.ok) throw new Error(`${path} answered ${answer.status}; try again`);
  return answer.json();
}

const context = /** @type {Host} */ (document).modelContext ?? /** @type {Host} */ (navigator).modelContext;
const prefix = document.documentElement.dataset.program;
const annotations = { readOnlyHint: true };

context?.registerTool({
  name: `${prefix}.search_docs`,
  description: "Search the manual, and get the best sections with their addresses.",
  inputSchema: {
    type: "object",
    properties: { query: { type: "string", description: "Some words to look for" } },
    required: ["query"],
  },
  annotations,
  execute: ({ query = "" }) => ask(`/docs/search.json?${new URLSearchParams({ q: query })}`),
});

for (const [name, description] of Object.entries({
  get_pricing: "Say what this server costs.",
  install_mcp: "Say how to connect an MCP client to this server.",
  signup_url: "Say how to get an account on this server.",
})) {
  context?.registerTool({
    name: `${prefix}.${name}`,
    description,
    inputSchema: { type: "object", properties: {} },
    annotations,
    execute: async () => (await ask("/webmcp.json"))[name],
  });
}
