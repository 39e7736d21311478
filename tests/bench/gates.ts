// The two hosts' gates without Hermes: the benchmark speaks the plugin's line protocol itself.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { extension, gateCommand } from "../../extension/scripts/paths";
import { Engine } from "../../extension/src/core/engine";
import { machine } from "../../extension/src/core/machine";
import type { Input, Mode, Output } from "../../extension/src/generated/core";
import { initSync } from "../../extension/wasm/core";
import type { World } from "../support/world";

const module = readFileSync(join(extension, "wasm", "core_bg.wasm"));
const { memory } = initSync({ module });

export const CHAT = "bench";
const NONCE = "bench-nonce";

interface Answer {
  readonly type: string;
  readonly allow?: boolean;
  readonly message?: string;
}

export abstract class Gate {
  private lastId = 0;
  private deliver: ((answer: Answer) => void) | undefined;

  constructor(protected readonly world: World) {}

  abstract bytes(): number;
  abstract close(): Promise<void>;
  protected abstract write(line: string): void;

  /** Takes a command to its verdict and its end. It is not run. */
  async call(command: string): Promise<void> {
    const verdict = await this.request({
      type: "call",
      tool: "terminal",
      args: { command },
      cwd: this.world.workspace,
    });
    if (!verdict.allow) throw new Error(`The gate refused \`${command}\`: ${verdict.message ?? ""}`);
    this.post({ type: "done", id: this.lastId, failed: false, result: '{"output": "ok", "exit_code": 0}' });
  }

  protected async greet(...then: object[]): Promise<void> {
    this.post({ type: "hello", protocol: 1, nonce: NONCE, hermesHome: this.world.hermesHome });
    for (const message of then) this.post(message);
    const { message } = await this.request({ type: "call", tool: "hermes_gate_sentinel", args: {} });
    this.post({ type: "proof", message });
  }

  protected request(message: object): Promise<Answer> {
    return new Promise((resolve) => {
      this.deliver = resolve;
      this.post({ ...message, id: ++this.lastId, session: CHAT });
    });
  }

  protected hear(line: string): void {
    const answer = JSON.parse(line) as Answer;
    if (answer.type !== "wait") this.deliver?.(answer);
  }

  private post(message: object): void {
    this.write(JSON.stringify(message));
  }
}

/** `hermes-gate serve`. */
export class NativeGate extends Gate {
  private readonly child = spawn(gateCommand("release"), ["serve"], {
    cwd: this.world.workspace,
    env: this.world.env,
    stdio: ["pipe", "pipe", "inherit"],
  });

  static async start(world: World): Promise<NativeGate> {
    const gate = new NativeGate(world);
    createInterface(gate.child.stdout).on("line", (line) => gate.hear(line));
    await gate.greet({ type: "settings", mode: "autoApprove" });
    await gate.request({ type: "turn", message: "Fix the failing test." });
    return gate;
  }

  bytes(): number {
    const status = readFileSync(`/proc/${this.child.pid ?? 0}/status`, "utf8");
    return Number(/VmRSS:\s+(\d+)/.exec(status)?.[1]) * 1024;
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.child.on("exit", () => resolve()).stdin.end());
  }

  protected write(line: string): void {
    this.child.stdin.write(`${line}\n`);
  }
}

/** The extension's core, in this process. It keeps its chats where the world's editor looks for them. */
export class WasmGate extends Gate {
  readonly engine: Engine = new Engine({
    module,
    machine,
    setup: () => ({
      host: "editor",
      roots: [this.world.workspace],
      home: this.world.home,
      temp: [join(this.world.root, "tmp")],
      hermesHome: this.world.hermesHome,
      env: {},
      storage: join(this.world.root, "editor", "data", "User", "globalStorage", "hermes-gate.hermes-gate"),
      workspace: this.world.workspace,
      ownPaths: [],
      process: process.pid,
      undo: false,
    }),
    output: (output) => this.react(output),
    recovered: (cause) => {
      throw new Error(`The core crashed: ${cause}`);
    },
  });

  static async start(world: World, mode: Mode): Promise<WasmGate> {
    const gate = new WasmGate(world);
    const unset = { user: null, workspace: null };
    gate.send({ type: "settings", mode: { ...unset, user: mode }, agentPath: unset, checkout: null });
    gate.send({ type: "agentStarted", nonce: NONCE });
    await gate.greet();
    gate.send({ type: "attach", chat: CHAT, session: CHAT });
    return gate;
  }

  /** One turn: the user's message, whatever `work` does, and the agent's reply. */
  async turn(text: string, work: () => Promise<unknown>, reply: string): Promise<void> {
    this.send({ type: "prompt", chat: CHAT, text, attachments: [] });
    await this.request({ type: "turn" });
    await work();
    this.send({ type: "stream", chat: CHAT, thought: false, text: reply });
    this.send({ type: "turnEnded", chat: CHAT });
  }

  send(input: Input): void {
    this.engine.send(input);
  }

  bytes(): number {
    return memory.buffer.byteLength;
  }

  close(): Promise<void> {
    return this.engine.shutDown();
  }

  protected write(line: string): void {
    this.send({ type: "plugin", line });
  }

  /** Answers each card with Allow once. */
  private react(output: Output): void {
    if (output.type === "plugin") this.hear(output.line);
    if (output.type === "refused") throw new Error(output.message);
    for (const { chat, item, revision } of output.type === "status" ? output.status.waiting : []) {
      const answer = { chat, item, revision, choice: "allowOnce", exact: false, note: null } as const;
      this.send({ type: "intent", intent: { type: "answer", ...answer } });
    }
  }
}
