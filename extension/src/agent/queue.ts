// The messages of one chat that Hermes has not been given yet.

import type { Message, QueuedMessage } from "../shared/agent";

interface Entry {
  readonly id: number;
  readonly message: Message;
  held: boolean;
}

/** A held message is passed over, until the user sends it again. */
export class Queue {
  private entries: Entry[] = [];
  private lastId = 0;

  get messages(): readonly Message[] {
    return this.entries.map(({ message }) => message);
  }

  get view(): readonly QueuedMessage[] {
    return this.entries.map(({ id, held, message: { text, attachments } }) => ({
      id,
      held,
      text,
      attachments: attachments.map(({ label }) => label),
    }));
  }

  /** The first that isn't held. */
  get next(): Readonly<Entry> | undefined {
    return this.entries.find(({ held }) => !held);
  }

  add(message: Message): void {
    this.entries.push({ id: ++this.lastId, message, held: false });
  }

  /** Puts back, held, what waited when the window closed. */
  restore(messages: readonly Message[]): void {
    this.entries.unshift(...messages.map((message) => ({ id: ++this.lastId, message, held: true })));
  }

  remove(id: number): Message | undefined {
    const removed = this.entries.find((entry) => entry.id === id);
    this.entries = this.entries.filter((entry) => entry !== removed);
    return removed?.message;
  }

  hold(): void {
    for (const entry of this.entries) entry.held = true;
  }

  release(): void {
    for (const entry of this.entries) entry.held = false;
  }
}
