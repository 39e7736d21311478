// What the extension's parts offer each other. `main.ts` builds these and hands them to each page.

import type * as vscode from "vscode";
import type { Input, Mode, Output, Query, Reply, Status } from "./generated/core";

export interface Services {
  readonly context: vscode.ExtensionContext;
  readonly core: Core;
  readonly agent: Agent;
  /** Writes `hermes.permissionMode` to the settings scope that is in force. */
  readonly setMode: (mode: Mode) => Promise<void>;
}

export type ReplyTo<Q extends Query> = Extract<Reply, { type: Q["type"] }>;

/** The Rust core. It serves its own timers and HTTP requests. */
export interface Core {
  readonly status: Status;
  /** Returns the input's outputs, which also reach `onOutput`. */
  send(input: Input): readonly Output[];
  /** Throws the message of an `error` reply. */
  ask<Q extends Query>(query: Q): ReplyTo<Q>;
  /** `text` with its secrets masked. */
  redact(text: string): string;
  readonly onOutput: vscode.Event<Output>;
  /** The core has crashed, and a fresh one has refused what waited. It keeps the agent and the editor's settings. */
  readonly onReset: vscode.Event<string>;
}

/** The Hermes process, and the turns of every chat. */
export interface Agent {
  readonly state: AgentState;
  /** The installation that the settings in force name. Starts nothing. */
  find(): Promise<{ readonly executable: string } | undefined>;
  chatState(chat: string): ChatState;
  /** Fires when `state` or any chat's state changes. */
  readonly onChange: vscode.Event<void>;
  /** Starts Hermes if need be, and makes or loads the chat's session ahead of its next prompt. */
  open(chat: string): void;
  /** Sends a message, or queues it while the agent starts or works. */
  prompt(chat: string, message: Message): void;
  unqueue(chat: string, index: number): void;
  /** Stops the turn. What is queued then waits for `resume` or the next message. */
  stop(chat: string): void;
  resume(chat: string): void;
  /** Takes effect after the running turn. */
  setModel(chat: string, model: string): Promise<void>;
  /** Stops a chat's turn and forgets its session. */
  close(chat: string): void;
}

export type AgentState =
  | { readonly type: "idle" | "starting" | "ready" }
  /** `steps` are the buttons to offer, as VS Code commands. */
  | { readonly type: "failed"; readonly title: string; readonly detail: string; readonly steps: readonly Step[] };

export interface Step {
  readonly label: string;
  readonly command: string;
}

export interface ChatState {
  readonly busy: boolean;
  readonly queue: readonly string[];
  readonly models: readonly { readonly id: string; readonly name: string }[];
  readonly model: string | undefined;
  /** Hermes's slash commands. */
  readonly commands: readonly { readonly name: string; readonly description: string }[];
  /** In tokens. */
  readonly usage: { readonly used: number; readonly size: number } | undefined;
}

export interface Message {
  /** What the user typed, and nothing else: the task policy is drawn from it. */
  readonly text: string;
  readonly attachments: readonly Attachment[];
}

export type Attachment =
  | { readonly type: "text"; readonly label: string; readonly uri: string; readonly text: string }
  | { readonly type: "image"; readonly label: string; readonly mimeType: string; readonly base64: string };
