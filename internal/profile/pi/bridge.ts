// goalrun's bridge into pi. It holds no policy: it forwards pi's events, /goal
// lines and tool calls over the run's socket (JSON-RPC, one object a line), and
// does what it is told. pi.go is the other end.
import { connect, type Socket } from "node:net";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Usage } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, isKeyRelease, matchesKey, Text, type TUI, truncateToWidth } from "@earendil-works/pi-tui";

const NAME = "goalrun";
const CALL_TIMEOUT_MS = 10_000; // pi must never hang on a goalrun that does not answer
const HISTORY_MESSAGES = 200;
const PI_ROWS = 9; // of the editor, the footer and a little of the conversation

type Packet = { id?: number; method?: string; params?: unknown; result?: unknown; error?: { message: string } };
type Handlers = Record<string, (params: never) => unknown>;
type Form = { verb: string; arg: string; help: string };
type Tool = { name: string; description: string; snippet: string; schema: ToolDefinition["parameters"] };
type Welcome = { forms: Form[]; tools: Tool[] | null; guidelines: string[] };
type Question = { id: number; model: string; system: string; prompt: string };
type Editor = Component & { getText?: unknown; setText?: unknown; isShowingAutocomplete?: () => boolean };
type Message = {
	role: string;
	text: string;
	calls?: { name: string; args: string }[];
	usage?: Usage;
	stop?: string;
	error?: string;
};

class Link {
	private socket: Socket;
	private lastId = 0;
	private waiting = new Map<number, (packet: Packet) => void>();

	constructor(path: string, handlers: Handlers) {
		let partial = "";
		this.socket = connect(path).setEncoding("utf8").unref();
		this.socket.on("data", (chunk: string) => {
			const lines = (partial + chunk).split("\n");
			partial = lines.pop() ?? "";
			for (const line of lines) void this.receive(JSON.parse(line) as Packet, handlers);
		});
		this.socket.on("error", () => {}); // "close" follows
		this.socket.on("close", () => {
			for (const settle of this.waiting.values()) settle({ error: { message: "goalrun has ended" } });
		});
	}

	private async receive(packet: Packet, handlers: Handlers): Promise<void> {
		const { id, method } = packet;
		if (method === undefined) return this.waiting.get(id ?? 0)?.(packet);
		try {
			const result = await handlers[method](packet.params as never);
			if (id !== undefined) this.send({ id, result: result ?? null });
		} catch (error) {
			if (id !== undefined) this.send({ id, error: { code: 1, message: String(error) } });
		}
	}

	private send(packet: object): void {
		if (this.socket.writable) this.socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...packet })}\n`);
	}

	notify(method: string, params: object = {}): void {
		this.send({ method, params });
	}

	call<T>(method: string, params: object): Promise<T> {
		if (!this.socket.writable) return Promise.reject(new Error("goalrun has ended"));
		return new Promise<T>((resolve, reject) => {
			const id = ++this.lastId;
			const settle = (packet: Packet): void => {
				clearTimeout(timer);
				this.waiting.delete(id);
				if (packet.error) reject(new Error(packet.error.message));
				else resolve(packet.result as T);
			};
			const timer = setTimeout(settle, CALL_TIMEOUT_MS, { error: { message: "goalrun does not answer" } });
			this.waiting.set(id, settle);
			this.send({ id, method, params });
		});
	}

	close(): void {
		this.socket.end();
	}
}

function textOf(content: string | { type: string; text?: string }[]): string {
	return typeof content === "string" ? content : content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

function flatten(message: AgentMessage): Message {
	switch (message.role) {
		case "assistant":
			return {
				role: message.role,
				text: textOf(message.content),
				calls: message.content.flatMap((part) =>
					part.type === "toolCall" ? [{ name: part.name, args: JSON.stringify(part.arguments) }] : [],
				),
				usage: message.usage,
				stop: message.stopReason,
				error: message.errorMessage,
			};
		case "toolResult":
			return { role: message.role, text: (message.isError ? "(failed) " : "") + textOf(message.content) };
		case "user":
		case "custom":
			return { role: message.role, text: textOf(message.content) };
		default:
			return { role: message.role, text: "" };
	}
}

// widget drops rows before the last where they do not fit. pi itself would cut off its footer, and the status with it.
function widget(ui: TUI, lines: string[]): Component {
	const text = new Text(lines.join("\n"), 1, 0);
	return {
		invalidate: () => text.invalidate(),
		render: (width) => {
			const rows = text.render(width);
			const room = Math.max(ui.terminal.rows - PI_ROWS, 3);
			if (rows.length <= room) return rows;
			return [...rows.slice(0, room - 2), truncateToWidth(` … ${rows.length - room + 1} more lines`, width), ...rows.slice(-1)];
		},
	};
}

function models(ctx: ExtensionContext): string[] {
	return ctx.modelRegistry.getAvailable().map((model) => `${model.provider}/${model.id}`);
}

// conversation describes the branch that pi is on.
function conversation(ctx: ExtensionContext, reason: string): object {
	const branch = ctx.sessionManager.getBranch();
	const saved = branch.findLast((entry) => entry.type === "custom" && entry.customType === NAME);
	return {
		reason,
		file: ctx.sessionManager.getSessionFile(),
		entry: saved?.type === "custom" ? saved.data : undefined,
		history: branch.flatMap((entry) => (entry.type === "message" ? [entry.message] : [])).slice(-HISTORY_MESSAGES).map(flatten),
		models: models(ctx),
	};
}

export default function (pi: ExtensionAPI): void {
	let link: Link | undefined;
	let tui: TUI | undefined;
	let forms: Form[] = [];
	const questions = new Map<number, AbortController>();

	// ask waits for goalrun, so that what it sends in return arrives before pi goes on.
	const ask = async <T>(method: string, params: object): Promise<T | undefined> =>
		link?.call<T>(method, params).catch(() => undefined);

	// editor is pi's input, if that has the keyboard.
	function editor(): Editor | undefined {
		const focused = (tui as (TUI & { getFocusedComponent(): Editor | null }) | undefined)?.getFocusedComponent();
		return focused?.getText && focused.setText ? focused : undefined;
	}

	async function complete(ctx: ExtensionContext, question: Question): Promise<Message> {
		const model =
			question.model === "auto"
				? ctx.model
				: ctx.modelRegistry.getAvailable().find((m) => `${m.provider}/${m.id}` === question.model);
		if (!model) throw new Error(`pi has no model ${question.model}`);
		const abort = new AbortController();
		questions.set(question.id, abort);
		try {
			const messages = [{ role: "user" as const, content: question.prompt, timestamp: Date.now() }];
			return flatten(await ctx.modelRegistry.complete(model, { systemPrompt: question.system, messages }, { signal: abort.signal }));
		} finally {
			questions.delete(question.id);
		}
	}

	function handlers(ctx: ExtensionContext): Handlers {
		return {
			look: () => ({ focused: editor() !== undefined, empty: ctx.ui.getEditorText() === "", idle: ctx.isIdle() }),
			show: ({ status, question }: { status: string; question: string[] | null }) => {
				ctx.ui.setStatus(NAME, status || undefined);
				ctx.ui.setWidget(NAME, question ? (ui: TUI) => widget(ui, question) : undefined);
			},
			notify: ({ text }: { text: string }) => ctx.ui.notify(text, "info"),
			steer: ({ kind, text }: { kind: string; text: string }) =>
				pi.sendMessage({ customType: `${NAME}-${kind}`, content: text, display: false }, { deliverAs: "steer" }),
			save: (entry: object) => pi.appendEntry(NAME, entry),
			abort: () => ctx.abort(),
			complete: (question: Question) => complete(ctx, question),
			cancel: ({ id }: { id: number }) => questions.get(id)?.abort(),
		};
	}

	// Tools are registered late, and under a prefix if need be: a clash of names at load would end pi.
	function registerTools({ tools, guidelines }: Welcome): void {
		const taken = new Set(pi.getAllTools().map((tool) => tool.name));
		const prefix = tools?.some((tool) => taken.has(tool.name)) ? `${NAME}_` : "";
		for (const tool of tools ?? []) {
			pi.registerTool({
				name: prefix + tool.name,
				label: tool.name,
				description: tool.description,
				promptSnippet: tool.snippet,
				promptGuidelines: guidelines,
				parameters: tool.schema,
				execute: async (_id: string, args: unknown) => {
					if (!link) throw new Error("goalrun has ended");
					const text = await link.call<string>("tool", { name: tool.name, arguments: args });
					return { content: [{ type: "text", text }], details: undefined };
				},
			});
		}
	}

	pi.registerCommand("goal", {
		description: "Keep working until a goal is done (goalrun)",
		getArgumentCompletions: (typed: string) => {
			// A verb that is typed in full is not offered, so that Enter sends it.
			const matches = forms.filter(({ verb }) => typed !== "" && verb !== typed && verb.startsWith(typed));
			const items = matches.map(({ verb, arg, help }) => ({ value: arg ? `${verb} ` : verb, label: `${verb} ${arg}`, description: help }));
			return items.length > 0 ? items : null;
		},
		handler: async (line: string) => void (await ask("agent/command", { text: line })),
	});

	pi.on("session_start", async (event, ctx) => {
		const path = process.env.GOALRUN_SOCKET;
		if (!path || ctx.mode !== "tui") return;
		// A widget's factory is the one place where pi hands out its TUI.
		ctx.ui.setWidget(NAME, (ui: TUI) => ((tui = ui), new Text("", 0, 0)));
		ctx.ui.setWidget(NAME, undefined);
		ctx.ui.onTerminalInput((data: string) => {
			const input = editor();
			if (input && matchesKey(data, "escape") && !isKeyRelease(data) && !input.isShowingAutocomplete?.()) link?.notify("agent/escape");
			return undefined;
		});
		link?.close();
		link = new Link(path, handlers(ctx));
		const welcome = await ask<Welcome>("agent/start", conversation(ctx, event.reason));
		if (!welcome) return;
		forms = welcome.forms;
		registerTools(welcome);
	});
	pi.on("session_tree", async (_event, ctx) => void (await ask("agent/start", conversation(ctx, "tree"))));
	pi.on("session_shutdown", async (event) => {
		if (event.reason !== "quit") await ask("agent/leave", { reason: event.reason });
		for (const question of questions.values()) question.abort();
		link?.close();
		link = undefined;
	});

	pi.on("input", async (event) => {
		if (event.source !== "interactive") return { action: "continue" };
		// When another extension has a /goal too, pi renames both, and the plain one arrives here.
		const command = /^\/goal(?:\s+|$)/i.exec(event.text);
		const taken = command
			? await ask<boolean>("agent/command", { text: event.text.slice(command[0].length) })
			: await ask<boolean>("agent/input", { text: event.text });
		return { action: taken ? "handled" : "continue" };
	});
	pi.on("agent_start", () => link?.notify("agent/working"));
	pi.on("agent_settled", (event) => link?.notify("agent/settled", { aborted: event.aborted }));
	pi.on("message_end", async ({ message }) => {
		// Only an answer spends tokens, and so may call for a steer that pi must wait for.
		if (message.role === "assistant") await ask("agent/message", flatten(message));
		else link?.notify("agent/message", flatten(message));
	});
	pi.on("after_provider_response", (event) => link?.notify("agent/response", { text: event.headers["retry-after"] }));
	pi.on("session_compact", (event) => link?.notify("agent/compacted", { usage: event.compactionEntry.usage }));
	pi.on("model_select", (_event, ctx) => link?.notify("agent/models", { models: models(ctx) }));
	pi.on("ui_prompt_start", () => link?.notify("agent/dialog", { open: true }));
	pi.on("ui_prompt_end", () => link?.notify("agent/dialog", { open: false }));
}
