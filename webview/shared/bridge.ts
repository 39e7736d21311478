// A page's side of the bridge to the extension.

import { batch, type ReadonlySignal, signal } from "@preact/signals";
import type { Intent, Reply, Status } from "../../extension/src/generated/core";
import type { FromPage, PageOutput, PageQuery, ToPage, ReplyTo } from "../../extension/src/shared/page";

/** `In` and `Out` are the page's own messages, named as the extension sees them. `Saved` outlives a reload. */
interface Bridge<In, Out, Saved> {
  /** Undefined until the extension has answered `start`. */
  readonly status: ReadonlySignal<Status | undefined>;
  /** Rejects with the core's reason if it turns the intent down. */
  intend(intent: Intent): Promise<void>;
  ask<Q extends PageQuery>(query: Q): Promise<ReplyTo<Q>>;
  post(message: In): void;
  /** Each returns the function that ends the subscription. */
  onOutput(listener: (output: PageOutput) => void): () => void;
  onMessage(listener: (message: Out) => void): () => void;
  /** Tells the extension that the page listens. Call it before anything is sent. */
  start(): void;
  saved(): Saved | undefined;
  save(state: Saved): void;
}

/** Call it once for a page. */
export function connect<In, Out, Saved>(): Bridge<In, Out, Saved> {
  const host = acquireVsCodeApi<Saved>();
  const status = signal<Status>();
  const outputListeners = new Set<(output: PageOutput) => void>();
  const messageListeners = new Set<(message: Out) => void>();
  const pending = new Map<number, (reply: Reply | null) => void>();
  let lastId = 0;

  function send(message: FromPage<In>): void {
    host.postMessage(message);
  }

  function request(message: Extract<FromPage<In>, { id: number }>): Promise<Reply | null> {
    return new Promise((resolve, reject) => {
      pending.set(message.id, (reply) => {
        if (reply?.type === "error") reject(new Error(reply.message));
        else resolve(reply);
      });
      send(message);
    });
  }

  function receive(message: ToPage<Out>): void {
    switch (message.type) {
      case "output":
        if (message.output.type === "status") status.value = message.output.status;
        for (const listener of outputListeners) listener(message.output);
        break;
      case "reply":
        pending.get(message.id)?.(message.reply);
        pending.delete(message.id);
        break;
      case "own":
        for (const listener of messageListeners) listener(message.message);
    }
  }

  window.addEventListener("message", (event: MessageEvent<ToPage<Out>[]>) => {
    // A frame that the page embeds can post to it too.
    if (event.origin !== window.origin) return;
    batch(() => event.data.forEach(receive));
  });

  return {
    status,
    intend: async (intent) => {
      await request({ type: "intent", id: ++lastId, intent });
    },
    ask: <Q extends PageQuery>(query: Q) => request({ type: "query", id: ++lastId, query }) as Promise<ReplyTo<Q>>,
    post: (message) => send({ type: "own", message }),
    onOutput: (listener) => subscribe(outputListeners, listener),
    onMessage: (listener) => subscribe(messageListeners, listener),
    start: () => send({ type: "ready" }),
    saved: () => host.getState(),
    save: (state) => host.setState(state),
  };
}

function subscribe<T>(listeners: Set<T>, listener: T): () => void {
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
  };
}
