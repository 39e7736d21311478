// A language model that follows scripts, behind the OpenAI chat API on loopback.

import { randomBytes } from "node:crypto";
import { createServer, STATUS_CODES, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen, until } from "./net";
import { call, toReply, type Reply, type Step } from "./script";

export interface Message {
  readonly role: "system" | "user" | "assistant" | "tool";
  readonly content: string | { text?: string }[] | null;
}

export interface Request {
  readonly model: string;
  readonly messages: Message[];
  readonly tools?: { function: { name: string } }[];
  readonly stream?: boolean;
}

interface Script {
  readonly steps: readonly Step[];
  results: string[];
  finished: boolean;
}

const USAGE = { prompt_tokens: 1200, completion_tokens: 30, total_tokens: 1230 };

export class Model {
  /** Everything that the model has received. */
  readonly requests: Request[] = [];
  /** What `GET /models` lists. */
  names = ["scripted", "scripted-small"];
  /** The script for a message that has none. */
  fallback: readonly Step[] = ["OK."];
  /** If set, a request with another API key is refused. */
  key: string | undefined;
  url = "";
  private readonly tried = new WeakSet<Reply>();
  private readonly scripts = new Map<string, Script>();
  private readonly asides = new Map<string, Step>();
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch((error: unknown) => response.destroy(error as Error));
  });

  static async start(): Promise<Model> {
    const model = new Model();
    model.url = `http://127.0.0.1:${await listen(model.server)}/v1`;
    return model;
  }

  /** A turn whose user message holds `key` gets these replies in order, and "Done." once they run out. */
  script(key: string, steps: readonly Step[]): void {
    this.scripts.delete(key);
    this.scripts.set(key, { steps, results: [], finished: false });
  }

  /** Answers the requests without tools that hold `key`: a title, a task policy, a classification. */
  aside(key: string, step: Step): void {
    this.asides.delete(key);
    this.asides.set(key, step);
  }

  /** The tool results that the script's latest turn has received so far. */
  results(key: string): string[] {
    return this.scripted(key).results;
  }

  /** Waits for the script's closing reply, and returns the turn's tool results. */
  finished(key: string, timeout?: number): Promise<string[]> {
    const script = this.scripted(key);
    return until(`the end of the turn "${key}"`, () => (script.finished ? script.results : undefined), timeout);
  }

  saw(text: string): boolean {
    return this.requests.some((request) => request.messages.some((message) => textOf(message).includes(text)));
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private scripted(key: string): Script {
    const script = this.scripts.get(key);
    if (!script) throw new Error(`No script has the key "${key}"`);
    return script;
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.url === "/v1/models") {
      sendJson(response, 200, { object: "list", data: this.names.map((id) => ({ id, object: "model" })) });
      return;
    }
    if (incoming.url !== "/v1/chat/completions") {
      sendJson(response, 404, {});
      return;
    }
    const request = (await json(incoming)) as Request;
    this.requests.push(request);
    if (this.key !== undefined && incoming.headers.authorization !== `Bearer ${this.key}`) {
      refuse(response, 401);
      return;
    }
    const offered = request.tools?.map((tool) => tool.function.name) ?? [];
    const reply =
      offered.length > 0 ? bridged(this.nextReply(request.messages), offered) : this.asideReply(request.messages);
    await reply.after;
    if (typeof reply.fail === "number") {
      refuse(response, reply.fail);
      return;
    }
    if (request.stream) return stream(response, request.model, reply);
    const message = { role: "assistant", content: reply.text ?? "", tool_calls: toolCalls(reply) };
    const choices = [{ index: 0, message, finish_reason: finishReason(reply) }];
    sendJson(response, 200, { id: "scripted", object: "chat.completion", model: request.model, choices, usage: USAGE });
  }

  private nextReply(messages: Message[]): Reply {
    const [prompt, ...turn] = messages.slice(messages.findLastIndex((message) => message.role === "user"));
    const script = pick(this.scripts, prompt ? textOf(prompt) : "");
    const results = turn.filter((message) => message.role === "tool").map(textOf);
    const position = turn.filter((message) => message.role === "assistant").length;
    const first = toReply((script?.steps ?? this.fallback)[position] ?? "Done.", results);
    const reply = first.retried && this.tried.has(first) ? toReply(first.retried, results) : first;
    this.tried.add(first);
    if (script) Object.assign(script, { results, finished: !reply.calls?.length });
    return reply;
  }

  private asideReply(messages: Message[]): Reply {
    const texts = messages.map(textOf);
    const [system = "", said = ""] = texts;
    if (!system.includes('"prohibitions"')) return toReply(pick(this.asides, texts.join("\n")) ?? "OK.", []);
    return toReply(pick(this.asides, said) ?? plainDraft(said), []);
  }
}

/** The draft of a task policy by a model that knows a few verbs, for a message whose test scripts none. */
function plainDraft(message: string): string {
  const actions: Record<string, string> = { email: "send", mail: "send", remove: "delete" };
  const verbs = message.match(/\b(push|publish|deploy|delete|remove|send|email|mail)\b/gi) ?? [];
  const permits = verbs.map((quote) => ({ action: actions[quote.toLowerCase()] ?? quote.toLowerCase(), quote }));
  return JSON.stringify({ permits });
}

/** The newest entry whose key is in `text`, leaving out keys that are only a part of another match. */
function pick<T>(entries: Map<string, T>, text: string): T | undefined {
  const matches = [...entries].filter(([key]) => text.includes(key));
  return matches.findLast(([key]) => !matches.some(([other]) => other !== key && other.includes(key)))?.[1];
}

/** Later versions of Hermes offer most tools only through the tool `tool_call`. */
function bridged(reply: Reply, offered: string[]): Reply {
  if (!reply.calls || !offered.includes("tool_call")) return reply;
  const calls = reply.calls.map(({ tool, args }) =>
    offered.includes(tool) ? { tool, args } : call("tool_call", { name: tool, arguments: args }),
  );
  return { ...reply, calls };
}

function textOf({ content }: Message): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "");
}

const finishReason = (reply: Reply) => (reply.calls?.length ? "tool_calls" : "stop");

const toolCalls = (reply: Reply) =>
  reply.calls?.map(({ tool, args }, index) => ({
    index,
    id: `call_${randomBytes(8).toString("hex")}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(args) },
  }));

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, status: number): void {
  response.setHeader("retry-after", "1");
  sendJson(response, status, { error: { message: `The scripted model says: ${STATUS_CODES[status] ?? ""}` } });
}

async function stream(response: ServerResponse, model: string, reply: Reply): Promise<void> {
  const send = (body: object) =>
    response.write(`data: ${JSON.stringify({ id: "scripted", object: "chat.completion.chunk", model, ...body })}\n\n`);
  const delta = (delta: object, finish: string | null = null) =>
    send({ choices: [{ index: 0, delta, finish_reason: finish }] });

  response.writeHead(200, { "content-type": "text/event-stream" });
  delta({ role: "assistant", reasoning_content: reply.thought });
  const characters = Array.from(reply.text ?? "");
  const size = reply.chunk ?? characters.length;
  for (let at = 0; at < characters.length && !response.destroyed; at += size) {
    if (reply.delayMs) await sleep(reply.delayMs);
    delta({ content: characters.slice(at, at + size).join("") });
  }
  if (reply.fail) return void response.socket?.end();
  if (reply.calls) delta({ tool_calls: toolCalls(reply) });
  delta({}, finishReason(reply));
  send({ choices: [], usage: USAGE });
  response.end("data: [DONE]\n\n");
}
