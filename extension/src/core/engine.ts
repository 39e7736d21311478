// Runs the wasm core, and puts a fresh instance in its place after a trap.

import { setImmediate } from "node:timers/promises";
import { __wbg_reset_state, Gate, initSync, redact } from "../../wasm/core";
import type { Input, Output, Query, Reply, Setup } from "../generated/core";
import type { Machine } from "./machine";

export interface Host {
  readonly module: BufferSource;
  readonly machine: Machine;
  setup(): Setup;
  /** Gets each output in order, also one that an earlier output's handler has caused. */
  output(output: Output): void;
  /** The core has crashed, and a fresh one has taken over. */
  recovered(cause: string): void;
}

/** Rust takes no lone surrogates. */
function toJson(value: unknown): string {
  return JSON.stringify(value, (_, member: unknown) =>
    typeof member === "string" && !member.isWellFormed() ? member.toWellFormed() : member,
  );
}

export class Engine {
  #lifetime = new AbortController();
  #gate: Gate;
  #memento = "";
  readonly #queue: Output[] = [];
  #draining = false;
  #whenIdle: (() => void) | undefined;

  constructor(private readonly host: Host) {
    initSync({ module: host.module });
    this.#gate = this.#start();
  }

  send(input: Input): readonly Output[] {
    return this.#enter(input, () => this.#gate.handle(toJson(input)));
  }

  /** Keeps the thread until the reply is whole. */
  ask(query: Query): Reply {
    const slices = this.#slices(query);
    let slice = slices.next();
    while (!slice.done) slice = slices.next();
    return slice.value;
  }

  /** As `ask`, but other work gets its turn between the slices of a long one. */
  async request(query: Query): Promise<Reply> {
    const slices = this.#slices(query);
    let slice = slices.next();
    for (; !slice.done; slice = slices.next()) await setImmediate();
    return slice.value;
  }

  *#slices(query: Query): Generator<void, Reply> {
    let exported = "";
    for (; ; yield) {
      const reply = this.#askOnce(query);
      if (reply.type === "export" && query.type === "export") {
        exported += reply.text;
        if (reply.next === null) return { ...reply, text: exported };
        query = { ...query, from: reply.next };
      } else if (reply.type !== "later") {
        return reply;
      }
    }
  }

  #askOnce(query: Query): Reply {
    let reply: Reply = { type: "error", message: "The gate crashed over this, and started again." };
    this.#enter(null, () => {
      const answer = this.#gate.query(toJson(query)) as [Reply, Output[]];
      reply = answer[0];
      return answer[1];
    });
    return reply;
  }

  redact(text: string): string {
    let redacted = "[redacted]";
    this.#enter(null, () => {
      redacted = redact(text);
      return [];
    });
    return redacted;
  }

  /** Withdraws every card. Resolves once their notifications are deleted. */
  shutDown(): Promise<void> {
    return new Promise((resolve) => {
      this.#whenIdle = resolve;
      this.send({ type: "shutdown" });
    });
  }

  /** The third argument is the core's `Shell` (`crates/wasm/src/shell.rs`). */
  #start(): Gate {
    const lifetime = this.#lifetime.signal;
    const resume = (ticket: number, fulfilled: boolean) => (value: unknown) => {
      if (!lifetime.aborted) this.#enter(null, () => this.#gate.resume(ticket, fulfilled, value));
    };
    return new Gate(this.host.setup(), this.host.machine, {
      lifetime,
      resumeAfter: (promise: Promise<unknown>, ticket: number) =>
        void promise.then(resume(ticket, true), resume(ticket, false)),
    });
  }

  /** The one way into the core. `call` gives outputs; `input` is what a fresh core is told of if it traps. */
  #enter(input: Input | null, call: () => unknown): readonly Output[] {
    let outputs: Output[];
    try {
      outputs = call() as Output[];
    } catch (error) {
      return this.#recover(error, input);
    }
    this.#carryOut(outputs);
    return outputs;
  }

  #recover(error: unknown, input: Input | null): readonly Output[] {
    this.#lifetime.abort();
    this.#lifetime = new AbortController();
    __wbg_reset_state();
    this.#gate = this.#start();
    const recover: Input = { type: "recover", memento: this.#memento, input };
    const outputs = this.#gate.handle(toJson(recover)) as Output[];
    this.#carryOut(outputs);
    this.host.recovered(String(error));
    return outputs;
  }

  #carryOut(outputs: readonly Output[]): void {
    for (const output of outputs) {
      if (output.type === "memento") this.#memento = output.text;
      else this.#queue.push(output);
    }
    if (this.#whenIdle && this.#gate.idle) this.#whenIdle();
    if (this.#draining) return;
    this.#draining = true;
    try {
      for (let output; (output = this.#queue.shift());) this.host.output(output);
    } finally {
      this.#draining = false;
    }
  }
}
