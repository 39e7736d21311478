// The message that the user is writing.

import { effect, signal } from "@preact/signals";
import { createRef } from "preact";
import type { Draft } from "../../extension/src/shared/chat";
import { isLatest } from "./items";
import { bridge, chat, refusal, report, screen } from "./state";

const IMAGE_TYPES = new Set(["image/png", "image/jpeg", "image/gif", "image/webp"]);
const MAX_IMAGE_MB = 5;

export const text = signal(bridge.saved()?.text ?? "");
export const context = signal<Draft["context"]>([]);
export const box = createRef<HTMLTextAreaElement>();

export function focusComposer(): void {
  box.current?.focus();
}

/** Leaves the list of chats, if that is open. */
export function compose(): void {
  screen.value = "chat";
  setTimeout(focusComposer);
}

export function attach(added: Draft["context"]): void {
  const kept = context.value.filter((old) => old.type === "image" || !added.some(({ label }) => label === old.label));
  context.value = [...kept, ...added];
}

export function attachImage(file: File): void {
  if (!IMAGE_TYPES.has(file.type) || file.size > MAX_IMAGE_MB * 2 ** 20) {
    report(`${file.name} can't be pasted: it must be a PNG, JPEG, GIF or WebP image of up to ${MAX_IMAGE_MB} MB.`);
    return;
  }
  const reader = new FileReader();
  reader.onload = () => {
    const url = reader.result as string;
    attach([{ type: "image", label: file.name, mimeType: file.type, base64: url.slice(url.indexOf(",") + 1) }]);
  };
  reader.onerror = () => report(reader.error);
  reader.readAsDataURL(file);
}

export function send(): void {
  const draft = { text: text.value.trim(), context: context.value };
  if (!draft.text && draft.context.length === 0) return;
  if (!isLatest.value) bridge.post({ type: "show", chat: chat.value });
  bridge.post({ type: "send", draft });
  text.value = "";
  context.value = [];
  refusal.value = undefined;
}

effect(() => {
  bridge.save({ text: text.value });
});

bridge.onMessage((message) => {
  if (message.type === "draft") {
    text.value = [message.draft.text, text.value].filter(Boolean).join("\n");
    attach(message.draft.context);
  }
  if (message.type === "draft" || message.type === "compose") compose();
});
