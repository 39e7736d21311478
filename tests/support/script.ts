// What the scripted model can be told to say.

export interface Call {
  readonly tool: string;
  readonly args: Record<string, unknown>;
}

export interface Reply {
  readonly thought?: string;
  readonly text?: string;
  /** Several calls make a parallel batch. */
  readonly calls?: readonly Call[];
  /** Streams the text in pieces of this many characters. */
  readonly chunk?: number;
  /** The pause before each piece. */
  readonly delayMs?: number;
  /** Answers with this HTTP status instead, or cuts the stream off after the text. */
  readonly fail?: number | "drop";
  /** What a second request for this reply gets. */
  readonly retried?: Step;
  /** Holds the reply back until this settles. */
  readonly after?: Promise<unknown>;
}

/** One reply of the model. A function gets the results of the turn's calls so far. */
export type Step = string | Call | Call[] | Reply | ((results: string[]) => Step);

export const call = (tool: string, args: Call["args"] = {}): Call => ({ tool, args });
export const terminal = (command: string): Call => call("terminal", { command });
export const write = (path: string, content = "new\n"): Call => call("write_file", { path, content });
/** Starts a sub-agent, which follows the script whose key is in `goal`. */
export const delegate = (goal: string, args: Call["args"] = {}): Call => call("delegate_task", { goal, ...args });

/** A reply's `after`, and the function that lets the reply go. */
export function hold(): { after: Promise<void>; release: () => void } {
  let release = (): void => undefined;
  const after = new Promise<void>((resolve) => (release = resolve));
  return { after, release };
}

export function toReply(step: Step, results: string[]): Reply {
  if (typeof step === "function") return toReply(step(results), results);
  if (typeof step === "string") return { text: step };
  if (Array.isArray(step)) return { calls: step };
  return "tool" in step ? { calls: [step] } : step;
}
