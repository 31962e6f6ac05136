// goalrun's plug-in for opencode as a judge. It starts no MCP server, and keeps
// the project's instructions, which the agent can edit, out of the request.
export default async (_, { system }) => ({
	config(config) {
		config.mcp = {};
	},
	async "experimental.chat.system.transform"(_, request) {
		request.system.splice(0, Infinity, system);
	},
});
