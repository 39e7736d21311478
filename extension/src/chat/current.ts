// Which chat is in view, and which one New Chat leads to. Both outlast the window.

import { randomUUID } from "node:crypto";
import type { Services } from "../services";

const CURRENT_KEY = "chat.current";
const UNUSED_KEY = "chat.unused";

export class CurrentChat {
  #id: string | undefined;

  constructor(private readonly services: Services) {}

  /** At first it is the one last shown, or else the latest. */
  get id(): string {
    const { context, core } = this.services;
    return (this.#id ??=
      context.workspaceState.get<string>(CURRENT_KEY) ??
      core.ask({ type: "chats", search: "" }).chats[0]?.id ??
      this.unused());
  }

  set id(chat: string) {
    this.#id = chat;
    void this.services.context.workspaceState.update(CURRENT_KEY, chat);
  }

  isUsed(chat: string): boolean {
    const { agent, core } = this.services;
    return agent.chatState(chat).busy || core.ask({ type: "timeline", chat, before: null, limit: 1 }).items.length > 0;
  }

  /** No list shows a chat before its first message, so New Chat leads back to it, and to its draft. */
  unused(): string {
    const { workspaceState } = this.services.context;
    const last = workspaceState.get<string>(UNUSED_KEY);
    if (last !== undefined && !this.isUsed(last)) return last;
    const chat = randomUUID();
    void workspaceState.update(UNUSED_KEY, chat);
    return chat;
  }

  /** A deleted chat looks unused, but its id must not come back. */
  forget(chat: string): void {
    const { workspaceState } = this.services.context;
    if (workspaceState.get(UNUSED_KEY) === chat) void workspaceState.update(UNUSED_KEY, undefined);
  }
}
