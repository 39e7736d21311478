// What the extension has told the page, apart from the timeline.

import { computed, signal } from "@preact/signals";
import type { ChatSummary, Intent } from "../../extension/src/generated/core";
import type { AgentState, ChatState } from "../../extension/src/shared/agent";
import type { FromChat, ToChat } from "../../extension/src/shared/chat";
import { messageOf } from "../../extension/src/shared/words";
import { connect } from "../shared/bridge";

export const bridge = connect<FromChat, ToChat, { text?: string }>();

/** Empty until the extension has named one. */
export const chat = signal("");
export const chats = signal<readonly ChatSummary[]>([]);
export const screen = signal<"chat" | "list">("chat");
export const agent = signal<AgentState>({ type: "idle" });
export const chatState = signal<ChatState>();
export const selection = signal<string>();
/** Why the user's last action did nothing. */
export const refusal = signal<string>();

export const busy = computed(() => chatState.value?.busy ?? false);
export const waitingHere = computed(() => bridge.status.value?.waiting.filter((c) => c.chat === chat.value) ?? []);
export const waitingElsewhere = computed(() => bridge.status.value?.waiting.filter((c) => c.chat !== chat.value) ?? []);

export function report(error: unknown): void {
  refusal.value = messageOf(error);
}

export function intend(intent: Intent): void {
  refusal.value = undefined;
  bridge.intend(intent).catch(report);
}

/** A click handler that sends `message`. */
export function posting(message: FromChat): () => void {
  return () => bridge.post(message);
}

export function running(command: string): () => void {
  return posting({ type: "command", command });
}

export function loadChats(): void {
  bridge.ask({ type: "chats", search: "" }).then((reply) => (chats.value = reply.chats), report);
}

bridge.onMessage((message) => {
  if (message.type === "agent") {
    agent.value = message.agent;
    chatState.value = message.state;
  } else if (message.type === "selection") {
    selection.value = message.label;
  } else if (message.type === "listChats") {
    screen.value = "list";
  }
});

bridge.onOutput((output) => {
  if (output.type === "stale" && output.what === "chats") loadChats();
});
