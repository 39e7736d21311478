// One life of the agent: its process, the plugin's channel and the ACP connection, which start and end together.

import type { SessionNotification } from "@agentclientprotocol/sdk";
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type * as vscode from "vscode";
import type { Coverage, Output } from "../generated/core";
import { carriedProgram } from "../program";
import type { Core } from "../services";
import type { AgentState } from "../shared/agent";
import { messageOf } from "../shared/words";
import type { Connection } from "./acp";
import { type Channel, openChannel } from "./channel";
import * as failures from "./failures";
import type { Install } from "./locate";
import { AgentProcess, type Launch } from "./process";
import { commandFor, type Python } from "./python";

/** Hermes itself waits up to two minutes for its MCP servers. */
const START_SECONDS = 150;
const PROOF_MS = 5000;
/** A dying process closes its pipes a moment before its exit is reported. */
const EXIT_MS = 1000;
const CANCEL_MS = 300;
/** The launcher's exit code when it has refused to start Hermes, and said why. */
const REFUSED = 78;

export interface Host {
  readonly context: vscode.ExtensionContext;
  readonly core: Core;
  readonly log: vscode.LogOutputChannel;
  readonly onState: (state: AgentState) => void;
  readonly onUpdate: (notification: SessionNotification) => void;
}

export class Run {
  private readonly life = new AbortController();
  private readonly permissions = new Map<number, (option: string | null) => void>();
  private readonly outputs: vscode.Disposable;
  private lastPermission = 0;
  private ready = false;
  private channel: Channel | undefined;
  private process: AgentProcess | undefined;
  private connection: Connection | undefined;

  constructor(private readonly host: Host) {
    this.outputs = host.core.onOutput((output) => {
      this.carry(output);
    });
  }

  get ended(): boolean {
    return this.life.signal.aborted;
  }

  /** Resolves once prompts may be sent, or with nothing if the run ends first. */
  async start(install: Install, cwd: string): Promise<Connection | undefined> {
    const { context, core, log, onUpdate, onState } = this.host;
    let patience: NodeJS.Timeout | undefined;
    try {
      this.life.signal.throwIfAborted();
      const launch = await (install.python === undefined ? this.agreed(install) : this.gated(install.python));
      this.life.signal.throwIfAborted();
      log.info(`Starting ${[launch.program, ...launch.args].join(" ")}`);
      this.process = new AgentProcess({ ...launch, cwd }, (line) => {
        log.info(core.redact(line));
      });
      void this.process.exited.then(() => this.lose());
      patience = setTimeout(() => {
        void this.end(failures.notStarted(`It did not answer within ${String(START_SECONDS)} seconds.`));
      }, START_SECONDS * 1000);

      const { Connection } = await import("./acp");
      this.connection = new Connection(this.process.child, cwd, { onUpdate, onPermission: this.askPermission });
      this.connection.signal.addEventListener("abort", () => void this.lose());
      await this.connection.initialize((context.extension.packageJSON as { version: string }).version);
      if (install.python !== undefined) await Promise.race([this.covered("full"), delay(PROOF_MS)]);
      this.life.signal.throwIfAborted();
      if (core.status.coverage === "none") {
        await this.end(failures.unproven(this.lastWords()));
        return undefined;
      }
      this.ready = true;
      onState({ type: "ready" });
      return this.connection;
    } catch (error) {
      await this.lose(error);
      return undefined;
    } finally {
      clearTimeout(patience);
    }
  }

  /** Ends the run, on purpose or for a `failure`. */
  async end(failure?: failures.Failure): Promise<void> {
    if (!this.disconnect()) return;
    if (failure) this.host.onState(failure);
    await this.process?.end();
  }

  /** Ends a run that the gate can't vouch for. Its turns may run in a daemon, which only a cancel reaches. */
  private async halt(cause: string): Promise<void> {
    this.ready = false;
    if (await Promise.race([this.connection?.cancelAll(), delay(CANCEL_MS)])) await delay(CANCEL_MS);
    await this.end(failures.unproven(cause));
  }

  /** Ends a run of which one part has broken, and finds out which. */
  private async lose(error?: unknown): Promise<void> {
    const proven = this.host.core.status.coverage !== "none";
    if (!this.disconnect()) return;
    const exit = await Promise.race([this.process?.exited, delay(EXIT_MS)]);
    const cause = exit === undefined ? messageOf(error ?? "") : `It ${exit}.`;
    const refused = this.process?.child.exitCode === REFUSED;
    const atStart = proven || refused ? failures.notStarted : failures.unproven;
    const later = exit === undefined ? failures.cut : failures.crashed;
    const describe = this.ready ? later : atStart;
    this.host.onState(describe(`${refused ? "" : this.host.core.redact(cause)}\n${this.lastWords()}`));
    await this.process?.end();
  }

  /** From here on nothing can be allowed. False if that was so already. */
  private disconnect(): boolean {
    if (this.ended) return false;
    this.life.abort();
    this.outputs.dispose();
    this.connection?.close();
    this.host.core.send({ type: "agentLost", cause: "Hermes has stopped" });
    return true;
  }

  private async gated(python: Python): Promise<Omit<Launch, "cwd">> {
    const { context, core } = this.host;
    const command = await commandFor(python, context.asAbsolutePath("dist/plugin/launch.py"));
    this.life.signal.throwIfAborted();
    const nonce = randomUUID();
    core.send({ type: "agentStarted", nonce });
    this.channel = await openChannel({
      onLine: (line) => this.ended || core.send({ type: "plugin", line }),
      onCut: (error) => void this.lose(error),
      signal: this.life.signal,
    });
    return {
      ...command,
      env: {
        HERMES_GATE_CHANNEL: this.channel.address,
        HERMES_GATE_NONCE: nonce,
        HERMES_GATE_PROGRAM: carriedProgram(context),
      },
    };
  }

  /** An agent without the plugin doesn't even start before the user has agreed. */
  private async agreed({ executable }: Install): Promise<Omit<Launch, "cwd">> {
    const { core, onState } = this.host;
    core.send({ type: "agentStarted", nonce: null });
    if (core.status.coverage !== "partial") {
      onState(failures.unagreed(executable));
      await this.covered("partial");
      this.life.signal.throwIfAborted();
      onState({ type: "starting" });
    }
    return { program: executable, args: ["acp"], env: {} };
  }

  /** Resolves when the core reports this coverage, or the run ends. */
  private covered(coverage: Coverage): Promise<void> {
    const { core } = this.host;
    return new Promise((resolve) => {
      const check = () => {
        if (core.status.coverage !== coverage && !this.ended) return;
        listener.dispose();
        resolve();
      };
      const listener = core.onOutput(check);
      this.life.signal.addEventListener("abort", check);
      check();
    });
  }

  private readonly askPermission = (request: unknown): Promise<string | null> =>
    new Promise((resolve) => {
      const id = ++this.lastPermission;
      this.permissions.set(id, resolve);
      this.host.core.send({ type: "permission", id, request });
    });

  private carry(output: Output): void {
    if (output.type === "plugin") {
      this.channel?.write(output.line);
    } else if (output.type === "permission") {
      this.permissions.get(output.id)?.(output.option);
      this.permissions.delete(output.id);
    } else if (output.type === "stopAgent") {
      void this.halt(output.cause);
    } else if (output.type === "status" && this.ready && output.status.coverage === "none") {
      void this.lose();
    }
  }

  private lastWords(): string {
    return this.host.core.redact(this.process?.lastWords ?? "");
  }
}
