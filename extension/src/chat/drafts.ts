// Keeps each chat's draft, queue and latest messages, and writes them down a moment after they change.

import * as vscode from "vscode";
import type { Services } from "../services";
import { plain } from "../settings/dialogs";
import { type Draft, RECALLED } from "../shared/chat";
import { messageOf } from "../shared/words";
import { NOTHING_UNSENT, type Unsent, UnsentStore } from "./unsent-store";

const GATHER_MS = 300;

export class Drafts implements vscode.Disposable {
  readonly #agent: Services["agent"];
  readonly #store: UnsentStore;
  readonly #subscription: vscode.Disposable;
  readonly #reading = new Map<string, Promise<void>>();
  readonly #chats = new Map<string, Unsent>();
  readonly #changed = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #warned = false;

  constructor({ context, core, agent }: Services) {
    this.#agent = agent;
    this.#store = new UnsentStore(context, core);
    this.#subscription = agent.onChange(() => {
      for (const chat of this.#chats.keys()) this.#followQueue(chat);
    });
  }

  /** The first call for a chat also puts its queue back. */
  async open(chat: string): Promise<Unsent> {
    if (!this.#reading.has(chat)) this.#reading.set(chat, this.#read(chat));
    await this.#reading.get(chat);
    return this.#chats.get(chat) ?? NOTHING_UNSENT;
  }

  keep(chat: string, draft: Partial<Draft>): void {
    this.#change(chat, (old) => ({ draft: { ...old.draft, ...draft } }));
  }

  noteSent(chat: string, text: string): void {
    if (text) this.#change(chat, ({ sent }) => ({ sent: [...sent, text].slice(-RECALLED) }));
  }

  forget(chat: string): void {
    for (const known of [this.#reading, this.#chats, this.#changed]) known.delete(chat);
    this.#store.delete(chat).catch(this.#warn);
  }

  dispose(): void {
    this.#subscription.dispose();
    this.#write();
  }

  async #read(chat: string): Promise<void> {
    const unsent = (await this.#store.read(chat).catch(this.#warn)) ?? NOTHING_UNSENT;
    this.#agent.restoreQueue(chat, unsent.queue);
    this.#chats.set(chat, unsent);
    this.#followQueue(chat);
  }

  #followQueue(chat: string): void {
    const queue = this.#agent.queued(chat);
    const known = this.#chats.get(chat)?.queue ?? [];
    if (queue.length === known.length && queue.every((message, index) => message === known[index])) return;
    this.#change(chat, () => ({ queue }));
  }

  #change(chat: string, change: (old: Unsent) => Partial<Unsent>): void {
    const old = this.#chats.get(chat);
    if (!old) return;
    this.#chats.set(chat, { ...old, ...change(old) });
    this.#changed.add(chat);
    this.#timer ??= setTimeout(() => this.#write(), GATHER_MS);
  }

  #write(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const [chat, unsent] of this.#chats) {
      if (this.#changed.delete(chat)) this.#store.write(chat, unsent).catch(this.#warn);
    }
  }

  readonly #warn = (error: unknown): undefined => {
    if (this.#warned) return;
    this.#warned = true;
    void vscode.window.showWarningMessage(plain(`Unsent messages may not outlast this window: ${messageOf(error)}`));
  };
}
