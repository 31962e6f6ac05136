// goalrun's plug-in for opencode. It adds the goal tools and forwards events over the run's socket.
import { connect } from "node:net";

// These types are the parts of opencode's plug-in interface that this file uses.
type Client = { config: { providers(): Promise<{ data: { providers: { id: string; models: object }[] } }> } };
type Part = { type: string; text?: string; synthetic?: boolean; state?: { status: string } };
type Hooks = {
	config?(config: { mcp?: object; permission?: object }): void;
	"chat.message"?(input: { sessionID: string }, output: { message: { model: object }; parts: Part[] }): Promise<void>;
	event?(input: { event: { type: string; properties: { part?: Part } } }): Promise<void>;
};

const forwarded = /^(session\.(created|updated|status|error)|message\.part\.updated|(permission|question)\.(asked|replied|rejected))$/;

export default async ({ client }: { client: Client }, { server, tools }: { server?: string[]; tools?: string[] }): Promise<Hooks> => {
	if (!process.env.GOALRUN_SOCKET) return {};
	const socket = connect(process.env.GOALRUN_SOCKET).on("error", () => {}).unref();
	// An opencode that the agent itself starts loads this file too, and is told apart by its pid.
	const send = (name: string, params: object): boolean =>
		socket.write(JSON.stringify({ jsonrpc: "2.0", method: `agent/${name}`, params: { ...params, pid: process.pid } }) + "\n");

	// Not awaited: opencode answers only once its plug-ins are loaded.
	client.config.providers()
		.then(({ data }) => data.providers.flatMap((p) => Object.keys(p.models).map((id) => `${p.id}/${id}`)))
		.catch(() => [])
		.then((models) => send("start", { models }));

	return {
		config(config) {
			if (!tools) return;
			config.mcp = { ...config.mcp, goalrun: { type: "local", command: server } };
			config.permission = { ...config.permission, ...Object.fromEntries(tools.map((name) => [`goalrun_${name}`, "allow"])) };
		},
		async "chat.message"({ sessionID }, { message, parts }) {
			const text = parts.filter((p) => p.type === "text" && !p.synthetic).map((p) => p.text).join("\n");
			send("message", { sessionID, model: message.model, text });
		},
		async event({ event: { type, properties } }) {
			// A running tool sends all its output again with each new line.
			if (forwarded.test(type) && properties.part?.state?.status !== "running") send(type, properties);
		},
	};
};
