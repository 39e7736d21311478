// The agent as the pages see it: one Hermes for the window, started on demand, and a conversation for each chat.

import type { SessionNotification } from "@agentclientprotocol/sdk";
import { homedir } from "node:os";
import * as vscode from "vscode";
import type { Agent, Core } from "../services";
import { workspaceRoots } from "../settings";
import type { AgentState, ChatState, Message } from "../shared/agent";
import { messageOf } from "../shared/words";
import type { Connection } from "./acp";
import { Conversation } from "./conversation";
import * as failures from "./failures";
import { type Install, locate, type Search } from "./locate";
import { Run } from "./run";

export function currentSearch(): Search {
  return { home: homedir(), env: process.env, roots: workspaceRoots() };
}

/** How many turns of the event loop an update waits for its session to be known. */
const RETRIES = 2;

export class HermesAgent implements Agent {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onChange = this.changes.event;
  state: AgentState = { type: "idle" };

  private readonly conversations = new Map<string, Conversation>();
  private run: Run | undefined;
  private connection: Promise<Connection | undefined> | undefined;
  /** The chat that the user has in front of them, whose session is made ahead after a restart. */
  private shown: string | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly core: Core,
    private readonly log: vscode.LogOutputChannel,
  ) {
    let path = core.status.agentPath;
    const restartIfUsed = () => {
      if (this.run) this.restart();
    };
    context.subscriptions.push(
      this.changes,
      vscode.workspace.onDidGrantWorkspaceTrust(restartIfUsed),
      core.onOutput((output) => {
        if (output.type === "holdQueue") this.conversations.get(output.chat)?.queue.hold();
        if (output.type !== "status" || output.status.agentPath === path) return;
        path = output.status.agentPath;
        queueMicrotask(restartIfUsed);
      }),
    );
  }

  chatState(chat: string): ChatState {
    return this.conversation(chat).state;
  }

  open(chat: string): void {
    this.shown = chat;
    this.conversation(chat).open();
  }

  prompt(chat: string, message: Message): void {
    this.revive();
    this.conversation(chat).prompt(message);
  }

  resume(chat: string): void {
    this.revive();
    this.conversation(chat).resume();
  }

  unqueue(chat: string, id: number): Message | undefined {
    return this.conversation(chat).unqueue(id);
  }

  queued(chat: string): readonly Message[] {
    return this.conversation(chat).queue.messages;
  }

  restoreQueue(chat: string, messages: readonly Message[]): void {
    this.conversation(chat).queue.restore(messages);
    this.changes.fire();
  }

  stop(chat: string): void {
    this.conversation(chat).stop();
  }

  setModel(chat: string, model: string): Promise<void> {
    return this.conversation(chat).setModel(model);
  }

  close(chat: string): void {
    this.conversations.get(chat)?.close();
    this.conversations.delete(chat);
    if (this.shown === chat) this.shown = undefined;
  }

  restart(): void {
    this.connection = this.start();
    if (this.shown !== undefined) this.open(this.shown);
  }

  /** Starts over if the agent is out of service. */
  revive(): void {
    if (this.state.type === "failed" || this.run?.ended) this.restart();
  }

  /** Hermes has been installed or given a model. */
  followSetUp(): void {
    if (this.state.type === "ready")
      for (const conversation of this.conversations.values()) conversation.followProfile();
    else this.revive();
  }

  async end(): Promise<void> {
    await this.run?.end();
  }

  find(): Promise<Install | undefined> {
    return locate(this.core.status.agentPath ?? "", currentSearch());
  }

  private async start(): Promise<Connection | undefined> {
    const { context, core, log } = this;
    void this.run?.end();
    const onState = (state: AgentState) => {
      if (this.run !== run) return;
      if (state.type === "failed") log.error(`${state.title}. ${state.detail}`);
      this.state = state;
      this.changes.fire();
    };
    const run: Run = new Run({ context, core, log, onState, onUpdate: this.route });
    this.run = run;
    onState({ type: "starting" });

    const [cwd] = workspaceRoots();
    let failure = vscode.workspace.isTrusted ? failures.noFolder : failures.untrusted;
    if (vscode.workspace.isTrusted && cwd !== undefined) {
      try {
        const install = await this.find();
        if (install) return await run.start(install, cwd);
        failure = failures.missing(core.status.agentPath ?? "");
      } catch (error) {
        failure = failures.notStarted(messageOf(error));
      }
    }
    await run.end(failure);
    return undefined;
  }

  private readonly connect = async (): Promise<Connection | undefined> => {
    const attempt = (this.connection ??= this.start());
    const connection = await attempt;
    if (attempt !== this.connection) return this.connect();
    return this.run?.ended ? undefined : connection;
  };

  private readonly route = (notification: SessionNotification, retries = RETRIES): void => {
    const conversation = [...this.conversations.values()].find(({ session }) => session === notification.sessionId);
    if (conversation) conversation.receive(notification.update, retries < RETRIES);
    // A session's first updates can overtake the answer that names it.
    else if (retries > 0) setImmediate(this.route, notification, retries - 1);
  };

  private conversation(chat: string): Conversation {
    const conversation =
      this.conversations.get(chat) ??
      new Conversation(chat, {
        core: this.core,
        connect: this.connect,
        onNoModel: () => void this.run?.end(failures.noModel),
        onChange: () => {
          this.changes.fire();
        },
      });
    this.conversations.set(chat, conversation);
    return conversation;
  }
}
