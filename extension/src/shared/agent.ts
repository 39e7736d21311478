// What the pages see of the agent, and what they send it.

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
  readonly queue: readonly QueuedMessage[];
  readonly models: readonly { readonly id: string; readonly name: string }[];
  readonly model: string | undefined;
  /** Hermes's slash commands. */
  readonly commands: readonly { readonly name: string; readonly description: string }[];
  /** In tokens. */
  readonly usage: { readonly used: number; readonly size: number } | undefined;
}

export interface QueuedMessage {
  readonly id: number;
  readonly text: string;
  /** Their labels. */
  readonly attachments: readonly string[];
  /** After a stop, a failure or a reload, it goes out only when the user says so. */
  readonly held: boolean;
}

export interface Message {
  /** What the user typed, and nothing else: the task policy is drawn from it. */
  readonly text: string;
  readonly attachments: readonly Attachment[];
}

export type Attachment =
  | { readonly type: "text"; readonly label: string; readonly uri: string; readonly text: string }
  | { readonly type: "image"; readonly label: string; readonly mimeType: string; readonly base64: string };
