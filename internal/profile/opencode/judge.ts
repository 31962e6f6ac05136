// goalrun's plug-in for opencode as a judge. It starts no MCP server, and keeps
// the project's instructions, which the agent can edit, out of the request.
export default async (_: unknown, { system }: { system: string }) => ({
	config(config: { mcp?: object }): void {
		config.mcp = {};
	},
	async "experimental.chat.system.transform"(_: unknown, request: { system: string[] }): Promise<void> {
		request.system.splice(0, Infinity, system);
	},
});
