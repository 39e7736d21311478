// Runs the wasm core: its timer, its HTTP requests, and a fresh instance after a trap.

import { __wbg_reset_state, Gate, initSync, redact } from "../../wasm/core";
import type { Input, Output, Query, Reply, Setup } from "../generated/core";
import { carry } from "./http";
import type { Machine } from "./machine";

/** A timer stands still while the machine sleeps, so a long wait is cut up to meet the wall clock again. */
const LONGEST_WAIT = 5_000;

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
  #gate: Gate;
  #memento = "";
  #timer: NodeJS.Timeout | undefined;
  readonly #requests = new Map<string, AbortController>();
  readonly #queue: Output[] = [];
  #draining = false;
  #whenIdle: (() => void) | undefined;

  constructor(private readonly host: Host) {
    initSync({ module: host.module });
    this.#gate = new Gate(toJson(host.setup()), host.machine);
  }

  send(input: Input): readonly Output[] {
    let outputs: Output[];
    try {
      outputs = JSON.parse(this.#gate.handle(toJson(input), Date.now())) as Output[];
    } catch (error) {
      return this.#recover(error, input);
    }
    this.#carryOut(outputs);
    return outputs;
  }

  ask(query: Query): Reply {
    let answer: [Reply, Output[]];
    try {
      answer = JSON.parse(this.#gate.query(toJson(query), Date.now())) as typeof answer;
    } catch (error) {
      this.#recover(error, null);
      return { type: "error", message: "The gate crashed over this, and started again." };
    }
    this.#carryOut(answer[1]);
    return answer[0];
  }

  redact(text: string): string {
    try {
      return redact(text);
    } catch (error) {
      this.#recover(error, null);
      return "[redacted]";
    }
  }

  /** Withdraws every card. Resolves once their notifications are deleted. */
  shutDown(): Promise<void> {
    return new Promise((resolve) => {
      this.#whenIdle = resolve;
      this.send({ type: "shutdown" });
    });
  }

  #recover(error: unknown, input: Input | null): readonly Output[] {
    clearTimeout(this.#timer);
    for (const request of this.#requests.values()) request.abort();
    this.#requests.clear();
    __wbg_reset_state();
    this.#gate = new Gate(toJson(this.host.setup()), this.host.machine);
    const recover: Input = { type: "recover", memento: this.#memento, input };
    const outputs = JSON.parse(this.#gate.handle(toJson(recover), Date.now())) as Output[];
    this.#carryOut(outputs);
    this.host.recovered(String(error));
    return outputs;
  }

  #carryOut(outputs: readonly Output[]): void {
    for (const output of outputs) {
      if (output.type === "wakeAt") this.#wakeAt(output.at);
      else if (output.type === "memento") this.#memento = output.text;
      else if (output.type === "http") this.#request(output);
      else if (output.type === "abort") this.#abort(output.id);
      else this.#queue.push(output);
    }
    if (this.#requests.size === 0) this.#whenIdle?.();
    if (this.#draining) return;
    this.#draining = true;
    try {
      for (let output; (output = this.#queue.shift());) this.host.output(output);
    } finally {
      this.#draining = false;
    }
  }

  #wakeAt(at: number | null): void {
    clearTimeout(this.#timer);
    if (at === null) return;
    this.#timer = setTimeout(() => this.send({ type: "tick" }), Math.min(Math.max(at - Date.now(), 0), LONGEST_WAIT));
  }

  #request({ id, request }: Extract<Output, { type: "http" }>): void {
    const controller = new AbortController();
    this.#requests.set(id, controller);
    void carry(request, controller.signal, (event) => this.send({ type: "http", id, event }));
  }

  #abort(id: string): void {
    this.#requests.get(id)?.abort();
    this.#requests.delete(id);
  }
}
