// The Agent Client Protocol, as Hermes speaks it. Loaded only once an agent starts, since the SDK is slow to set up.

import * as acp from "@agentclientprotocol/sdk";
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Attachment, ChatState, Message } from "../shared/agent";

export interface Handlers {
  onUpdate: (notification: acp.SessionNotification) => void;
  /** Resolves with the chosen option, or `null` for none. */
  onPermission: (request: acp.RequestPermissionRequest) => Promise<string | null>;
}

export interface Session extends Pick<ChatState, "models" | "model"> {
  readonly id: string;
}

/** Hermes lists its models in a field that the protocol has since dropped. */
interface Opened {
  modes?: unknown;
  models?: { availableModels: { modelId: string; name: string }[]; currentModelId: string } | null;
}

/** Without it, the model would take an attachment for the request. */
const NO_WORDS = "(The user sent only what is attached.)";

export class Connection {
  private readonly connection: acp.ClientConnection;
  private readonly prompting = new Set<string>();
  private peer: acp.InitializeResponse | undefined;

  constructor(
    child: ChildProcessWithoutNullStreams,
    private readonly cwd: string,
    { onUpdate, onPermission }: Handlers,
  ) {
    const input = Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>;
    this.connection = acp
      .client({ name: "hermes-gate" })
      .onNotification("session/update", ({ params }) => {
        onUpdate(params);
      })
      .onRequest("session/request_permission", async ({ params }) => {
        const optionId = await onPermission(params);
        return { outcome: optionId === null ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
      })
      .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), input));
  }

  /** Aborted once no more messages can pass. */
  get signal(): AbortSignal {
    return this.connection.signal;
  }

  /** With no model, Hermes offers no way in but its own set-up. */
  get needsModel(): boolean {
    return this.peer?.authMethods?.[0]?.id === "hermes-setup";
  }

  async initialize(version: string): Promise<void> {
    this.peer = await this.connection.agent.request("initialize", {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo: { name: "hermes-gate", version },
      clientCapabilities: {},
    });
  }

  async newSession(): Promise<Session> {
    const opened = await this.open("session/new");
    return toSession(opened.sessionId, opened);
  }

  /** Nothing if the agent doesn't know the session, which Hermes says with an empty answer. */
  async loadSession(id: string): Promise<Session | undefined> {
    const opened = await this.open("session/load", id).catch(() => undefined);
    const unknown = opened === undefined || (this.peer?.agentInfo?.name === "hermes-agent" && !opened.modes);
    return unknown ? undefined : toSession(id, opened);
  }

  /** A copy of the session under a new id, if the agent can make one. */
  async forkSession(id: string): Promise<string | undefined> {
    return (await this.open("session/fork", id).catch(() => undefined))?.sessionId;
  }

  async prompt(sessionId: string, { text, attachments }: Message): Promise<acp.StopReason> {
    const prompt = [{ type: "text", text: text || NO_WORDS }, ...attachments.map(toContent)];
    this.prompting.add(sessionId);
    try {
      return (await this.request<acp.PromptResponse>("session/prompt", { sessionId, prompt })).stopReason;
    } finally {
      this.prompting.delete(sessionId);
    }
  }

  cancel(sessionId: string): Promise<void> {
    // If this can't be sent, the turn ends with the connection.
    return this.connection.agent.notify("session/cancel", { sessionId }).catch(() => undefined);
  }

  /** False if no turn was running. */
  async cancelAll(): Promise<boolean> {
    return (await Promise.all([...this.prompting].map((session) => this.cancel(session)))).length > 0;
  }

  async setModel(sessionId: string, modelId: string): Promise<void> {
    await this.request("session/set_model", { sessionId, modelId });
  }

  close(): void {
    this.connection.close();
  }

  private open(method: string, sessionId?: string): Promise<Opened & { sessionId: string }> {
    return this.request(method, { sessionId, cwd: this.cwd, mcpServers: [] });
  }

  private async request<Response>(method: string, params: object): Promise<Response> {
    try {
      return await this.connection.agent.request<Response>(method, params);
    } catch (error) {
      // Hermes's message is always "Internal error"; the cause is in the details.
      const details = error instanceof acp.RequestError && (error.data as { details?: unknown } | undefined)?.details;
      throw typeof details === "string" ? new Error(details, { cause: error }) : error;
    } finally {
      // The SDK settles a response faster than it hands on the updates that came before it.
      await nextTurn();
    }
  }
}

function toSession(id: string, { models }: Opened): Session {
  const available = models?.availableModels.map(({ modelId, name }) => ({ id: modelId, name }));
  return { id, models: available ?? [], model: models?.currentModelId };
}

/** Of a message, Hermes remembers only the plain text: an embedded resource would be gone by the next turn. */
function toContent(attachment: Attachment): acp.ContentBlock {
  if (attachment.type === "image") return { type: "image", mimeType: attachment.mimeType, data: attachment.base64 };
  const { label, uri, text } = attachment;
  return { type: "text", text: `\n[Attached: ${label}, ${uri}]\n${text}\n[End of ${label}]` };
}
