// The Rust core, as the rest of the extension sees it.

import { readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import * as vscode from "vscode";
import type { Output, Query, Reply, Setup, Status } from "../generated/core";
import { carriedProgram } from "../program";
import type { Core } from "../services";
import { workspaceRoots } from "../settings";
import type { ReplyTo } from "../shared/page";
import { Engine } from "./engine";
import { machine } from "./machine";
import { Watch } from "./watch";

export interface RunningCore extends Core {
  /** Withdraws every card. Resolves once their notifications are deleted. */
  dispose(): Promise<void>;
}

export function createCore(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): RunningCore {
  const outputs = new vscode.EventEmitter<Output>();
  const resets = new vscode.EventEmitter<string>();
  const watch = new Watch(() => engine.send({ type: "refresh" }));
  let status: Status;

  const engine = new Engine({
    // Compiled here and now: after an `await`, activation would queue behind the window's other extensions.
    module: readFileSync(context.asAbsolutePath("dist/core_bg.wasm")),
    machine,
    setup: () => setup(context),
    output(output) {
      if (output.type === "log") log.info(output.line);
      if (output.type === "status") {
        status = output.status;
        watch.set(status.watch);
      }
      outputs.fire(output);
    },
    recovered(cause) {
      log.error(`The core crashed and started again: ${cause}`);
      resets.fire(cause);
    },
  });
  // The first input also brings the first status.
  engine.send({ type: "refresh" });

  return {
    get status() {
      return status;
    },
    send: (input) => engine.send(input),
    ask: <Q extends Query>(query: Q) => orThrow<Q>(engine.ask(query)),
    request: async <Q extends Query>(query: Q) => orThrow<Q>(await engine.request(query)),
    redact: (text) => engine.redact(text),
    onOutput: outputs.event,
    onReset: resets.event,
    dispose: () => engine.shutDown().finally(watch.dispose.bind(watch)),
  };
}

function orThrow<Q extends Query>(reply: Reply): ReplyTo<Q> {
  if (reply.type === "error") throw new Error(reply.message);
  return reply as ReplyTo<Q>;
}

function setup(context: vscode.ExtensionContext): Setup {
  const { env } = process;
  const roots = workspaceRoots();
  const file = vscode.workspace.workspaceFile;
  const usualHome = env.LOCALAPPDATA ? join(env.LOCALAPPDATA, "hermes") : join(homedir(), ".hermes");
  const isOurs = (name: string): boolean => name.startsWith("AGENTSFENCE_") || name === "OPENROUTER_API_KEY";
  return {
    host: "editor",
    roots,
    home: homedir(),
    temp: [tmpdir()],
    hermesHome: env.HERMES_HOME ? resolve(env.HERMES_HOME) : usualHome,
    env: Object.fromEntries(Object.entries(env).filter(([name]) => isOurs(name))) as Record<string, string>,
    storage: context.globalStorageUri.fsPath,
    // A folder that gains a second root becomes an untitled workspace, and keeps its chats.
    workspace: file && file.scheme !== "untitled" ? file.fsPath : (roots[0] ?? ""),
    // Any installed extension can change this one, so their whole folder is guarded.
    ownPaths: [
      resolve(context.extensionPath, context.extensionMode === vscode.ExtensionMode.Production ? ".." : "dist"),
    ],
    process: process.pid,
    undo: carriedProgram(context) !== undefined,
  };
}
