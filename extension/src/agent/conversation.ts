// One chat's side of the agent: its session, its queue and its turn.

import type { SessionUpdate, StopReason } from "@agentclientprotocol/sdk";
import { setTimeout as delay } from "node:timers/promises";
import type { Level, Output } from "../generated/core";
import type { Core } from "../services";
import type { ChatState, Message } from "../shared/agent";
import { messageOf } from "../shared/words";
import type { Connection } from "./acp";
import { Queue } from "./queue";

const EARLY_ENDS: Partial<Record<StopReason, string>> = {
  max_tokens: "The answer was cut off at the model's length limit.",
  max_turn_requests: "Hermes reached its limit of steps for one turn. Send a message to let it go on.",
  refusal: "Hermes refused this message.",
};
/** These work on Hermes's own queue, which the chat's replaces. */
const HIDDEN_COMMANDS = ["queue", "steer"];
const OTHER_WINDOW_POLL_MS = 300;

export interface Owner {
  readonly core: Core;
  /** Starts the agent if need be. Resolves with nothing if it is out of service. */
  readonly connect: () => Promise<Connection | undefined>;
  readonly onNoModel: () => void;
  readonly onChange: () => void;
}

interface Turn {
  stopped: boolean;
}

interface Link {
  readonly connection: Connection;
  id: string;
  /** The session that the chat's journal named when it was last read. */
  stored: string | null;
}

export class Conversation {
  private link: Link | undefined;
  private info: Omit<ChatState, "busy" | "queue"> = { models: [], model: undefined, commands: [], usage: undefined };
  /** A stop or a failure holds all that is in it. */
  readonly queue = new Queue();
  private turn: Turn | undefined;
  /** The end of the session's work so far. Hermes takes one request at a time for each. */
  private work: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly chat: string,
    private readonly owner: Owner,
  ) {}

  get state(): ChatState {
    const busy = this.turn !== undefined || this.queue.next !== undefined;
    return { ...this.info, busy, queue: this.queue.view };
  }

  get session(): string | undefined {
    return this.link?.id;
  }

  open(): void {
    // The first message tries again, and reports what fails.
    this.inOrder(() => this.ensureSession()).catch(() => undefined);
  }

  prompt(message: Message): void {
    if (this.state.busy) this.owner.core.send({ type: "queued", chat: this.chat, text: message.text });
    this.queue.add(message);
    this.workOffQueue();
  }

  resume(): void {
    this.queue.release();
    this.workOffQueue();
  }

  private workOffQueue(): void {
    void this.inOrder(async () => {
      try {
        while (this.queue.next) await this.sendNext();
      } catch (error) {
        this.queue.hold();
        this.notice("error", `Hermes could not open this chat: ${messageOf(error)}`);
      }
      this.owner.onChange();
    });
    this.owner.onChange();
  }

  unqueue(id: number): Message | undefined {
    const message = this.queue.remove(id);
    if (message) this.owner.core.send({ type: "unqueued", chat: this.chat, text: message.text });
    this.owner.onChange();
    return message;
  }

  stop(): void {
    this.queue.hold();
    // A cancel makes an idle session of Hermes swallow its next prompt.
    if (this.turn?.stopped === false && this.link) {
      this.turn.stopped = true;
      void this.link.connection.cancel(this.link.id);
      this.owner.core.send({ type: "stop", chat: this.chat });
    }
    this.owner.onChange();
  }

  /** Stops, and tells the core nothing more: the chat may be about to be deleted. */
  close(): void {
    this.stop();
    if (this.turn) this.endTurn();
    this.link = undefined;
  }

  setModel(model: string): Promise<void> {
    return this.inOrder(async () => {
      const link = await this.ensureSession();
      if (!link) return;
      await link.connection.setModel(link.id, model);
      this.update({ model });
    });
  }

  /** Shows the model that the chat has after a change to Hermes's own settings. */
  followProfile(): void {
    void this.inOrder(async () => this.link && this.learnModel(this.link));
  }

  /** An `early` update came before the session was open, so it is part of no turn. */
  receive(update: SessionUpdate, early: boolean): void {
    if (update.sessionUpdate === "available_commands_update") {
      this.update({ commands: update.availableCommands.filter(({ name }) => !HIDDEN_COMMANDS.includes(name)) });
    } else if (update.sessionUpdate === "usage_update") {
      this.update({ usage: { used: update.used, size: update.size } });
    } else if (update.sessionUpdate === "session_info_update") {
      if (update.title) this.owner.core.send({ type: "title", chat: this.chat, title: update.title });
    } else if (this.turn && !early) {
      // Outside a turn this is the replay of a loaded session, which the journal holds already.
      this.record(update);
    }
  }

  private record(update: SessionUpdate): void {
    const { chat } = this;
    const { core } = this.owner;
    if (update.sessionUpdate === "agent_message_chunk" || update.sessionUpdate === "agent_thought_chunk") {
      const thought = update.sessionUpdate === "agent_thought_chunk";
      if (update.content.type === "text") core.send({ type: "stream", chat, thought, text: update.content.text });
    } else if (update.sessionUpdate === "plan") {
      core.send({
        type: "plan",
        chat,
        steps: update.entries.map(({ content, status }) => ({ text: content, status })),
      });
    } else if (update.sessionUpdate === "tool_call") {
      core.send({ type: "toolCall", chat, title: update.title });
    }
  }

  private async sendNext(): Promise<void> {
    const link = await this.ensureSession();
    const { next } = this.queue;
    const outputs = link && next ? this.offer(link, next.message) : [];
    if (outputs.includes("busy")) return delay(OTHER_WINDOW_POLL_MS);
    if (!link || !next || !outputs.includes("deliver")) {
      this.queue.hold();
      return;
    }

    const { message } = next;
    this.queue.remove(next.id);
    const turn: Turn = { stopped: false };
    this.turn = turn;
    this.owner.onChange();
    let problem: string | undefined;
    let level: Level = "warning";
    try {
      problem = EARLY_ENDS[await link.connection.prompt(link.id, message)];
    } catch (error) {
      this.queue.hold();
      if (link.connection.signal.aborted) {
        problem = "Hermes stopped before the end of this turn.";
      } else {
        level = "error";
        problem = `The turn failed: ${messageOf(error)}`;
        // After an error Hermes takes the session for busy, for good. A fork of it is not.
        link.stored = link.id;
        link.id = (await link.connection.forkSession(link.id)) ?? link.id;
      }
    }
    if (this.turn !== turn) return;
    if (problem !== undefined && !turn.stopped) this.notice(level, problem);
    this.endTurn();
    if (/^\s*\/model\s+\S/i.test(message.text)) await this.learnModel(link);
  }

  /** Hermes sends no update when it changes the model itself. */
  private async learnModel({ connection, id }: Link): Promise<void> {
    const session = await connection.loadSession(id);
    if (session) this.update({ models: session.models, model: session.model });
  }

  /** Puts the message to the core, and returns the kinds of its outputs. */
  private offer(link: Link, { text, attachments }: Message): Output["type"][] {
    const { chat } = this;
    const { core } = this.owner;
    core.send({ type: "attach", chat, session: link.id });
    const outputs = core.send({ type: "prompt", chat, text, attachments: attachments.map(({ label }) => label) });
    return outputs.map(({ type }) => type);
  }

  private endTurn(): void {
    this.turn = undefined;
    this.owner.core.send({ type: "turnEnded", chat: this.chat });
  }

  private async ensureSession(): Promise<Link | undefined> {
    const { chat } = this;
    const { core, connect, onNoModel } = this.owner;
    const connection = await connect();
    if (!connection) return undefined;

    const earlier = core.ask({ type: "timeline", chat, before: null, limit: 0 }).session;
    // If the journal names another session by now, another window has given the chat that one.
    if (this.link?.connection === connection && [this.link.id, this.link.stored].includes(earlier)) {
      this.link.stored = earlier;
      return this.link;
    }
    try {
      const loaded = earlier === null ? undefined : await connection.loadSession(earlier);
      const { id, ...models } = loaded ?? (await connection.newSession());
      if (earlier !== null && !loaded) {
        this.notice("warning", "Hermes no longer has this chat's earlier messages, and goes on without them.");
      }
      this.link = { connection, id, stored: earlier };
      this.update(models);
      return this.link;
    } catch (error) {
      if (connection.signal.aborted) return undefined;
      if (!connection.needsModel) throw error;
      onNoModel();
      return undefined;
    }
  }

  private inOrder<T>(job: () => Promise<T>): Promise<T> {
    const result = this.work.then(job);
    this.work = result.catch(() => undefined);
    return result;
  }

  private update(info: Partial<typeof this.info>): void {
    this.info = { ...this.info, ...info };
    this.owner.onChange();
  }

  private notice(level: Level, text: string): void {
    this.owner.core.send({ type: "notice", chat: this.chat, level, text });
  }
}
