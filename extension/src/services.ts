// What the extension's parts offer each other. `main.ts` builds these and hands them to each page.

import type * as vscode from "vscode";
import type { Input, Mode, Output, Query, Status, UndoChoices, UndoPreview, UndoTarget } from "./generated/core";
import type { AgentState, ChatState, Message } from "./shared/agent";
import type { ReplyTo } from "./shared/page";

export type { ReplyTo };

export interface Services {
  readonly context: vscode.ExtensionContext;
  readonly core: Core;
  readonly agent: Agent;
  readonly undo: Undo;
  /** Writes `hermes.permissionMode` to the settings scope that is in force. */
  readonly setMode: (mode: Mode) => Promise<void>;
}

/** The Rust core. It serves its own timers and HTTP requests. */
export interface Core {
  readonly status: Status;
  /** Returns the input's outputs, which also reach `onOutput`. */
  send(input: Input): readonly Output[];
  /** Throws the message of an `error` reply. */
  ask<Q extends Query>(query: Q): ReplyTo<Q>;
  /** As `ask`, for a query that may have much to read: it never holds up the extension host for long. */
  request<Q extends Query>(query: Q): Promise<ReplyTo<Q>>;
  /** `text` with its secrets masked. */
  redact(text: string): string;
  readonly onOutput: vscode.Event<Output>;
  /** The core has crashed, and a fresh one has refused what waited. It keeps the agent and the editor's settings. */
  readonly onReset: vscode.Event<string>;
}

/** Takes back what calls have done to files. Each method rejects with a sentence for the user. */
export interface Undo {
  /** The target's file, before and after. */
  sides(target: UndoTarget): Promise<{ readonly before: string; readonly after: string }>;
  preview(target: UndoTarget): Promise<UndoPreview>;
  /** `null` when it is done. With a preview, a conflict has no choice, and nothing was touched. */
  apply(target: UndoTarget, choices: UndoChoices): Promise<UndoPreview | null>;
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
  /** Gives the message back, unless it has gone out meanwhile. */
  unqueue(chat: string, id: number): Message | undefined;
  queued(chat: string): readonly Message[];
  /** Puts messages back into the queue, where they wait for `resume`. */
  restoreQueue(chat: string, messages: readonly Message[]): void;
  /** Stops the turn. What is queued then waits for `resume`. */
  stop(chat: string): void;
  resume(chat: string): void;
  /** Takes effect after the running turn. */
  setModel(chat: string, model: string): Promise<void>;
  /** Stops a chat's turn and forgets its session. */
  close(chat: string): void;
}
