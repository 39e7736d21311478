// The message that the user is writing. Each chat has its own, which the extension keeps.

import { computed, signal } from "@preact/signals";
import { createRef } from "preact";
import { type Draft, IMAGE_TYPES, MAX_IMAGE_MB, NO_DRAFT, RECALLED } from "../../extension/src/shared/chat";
import { isLatest } from "./items";
import { bridge, chat, refusal, report, screen } from "./state";

/** By chat. What is typed before the extension has named one is under the empty id. */
const drafts = signal<Readonly<Partial<Record<string, Draft>>>>({ "": { ...NO_DRAFT, text: savedByThePage() } });
/** What each chat has sent, oldest first. A chat is here once its kept draft has arrived. */
const sent = new Map<string, readonly string[]>();
/** How many messages back the Up key has gone. */
let recalled = 0;

const draftOf = (id: string): Draft => drafts.value[id] ?? NO_DRAFT;
export const text = computed(() => draftOf(chat.value).text);
export const context = computed(() => draftOf(chat.value).context);
export const box = createRef<HTMLTextAreaElement>();

/** Version 0.1 left its draft in the page's own state, where a secret would lie in clear. */
function savedByThePage(): string {
  const saved = bridge.saved()?.text ?? "";
  bridge.save({});
  return saved;
}

export function edit(change: Partial<Draft>, id = chat.value): void {
  drafts.value = { ...drafts.value, [id]: { ...draftOf(id), ...change } };
  if (sent.has(id)) bridge.post({ type: "keep", chat: id, draft: change });
}

/** Puts `added` ahead of what a chat's box holds. */
export function prepend(added: Draft, id = chat.value): void {
  edit({ text: [added.text, draftOf(id).text].filter(Boolean).join("\n") }, id);
  attach(added.context, id);
}

export function attach(added: Draft["context"], id = chat.value): void {
  const isNew = ({ type, label }: Draft["context"][number]): boolean =>
    type === "image" || !added.some((entry) => entry.label === label);
  edit({ context: [...draftOf(id).context.filter(isNew), ...added] }, id);
}

export function attachImage(file: File): void {
  if (!Object.values(IMAGE_TYPES).includes(file.type) || file.size > MAX_IMAGE_MB * 2 ** 20) {
    report(`${file.name} can't be pasted: it must be a PNG, JPEG, GIF or WebP image of up to ${MAX_IMAGE_MB} MB.`);
    return;
  }
  const id = chat.value;
  const reader = new FileReader();
  reader.onload = () => {
    const url = reader.result as string;
    attach([{ type: "image", label: file.name, mimeType: file.type, base64: url.slice(url.indexOf(",") + 1) }], id);
  };
  reader.onerror = () => report(reader.error);
  reader.readAsDataURL(file);
}

export function focusComposer(): void {
  box.current?.focus();
}

/** Leaves the list of chats, if that is open. */
export function compose(): void {
  screen.value = "chat";
  setTimeout(focusComposer);
}

export function send(): void {
  const id = chat.value;
  const draft = { text: text.value.trim(), context: context.value };
  if (!id || (!draft.text && draft.context.length === 0)) return;
  if (!isLatest.value) bridge.post({ type: "show", chat: id });
  bridge.post({ type: "send", chat: id, draft });
  const earlier = sent.get(id);
  if (earlier && draft.text) sent.set(id, [...earlier, draft.text].slice(-RECALLED));
  edit(NO_DRAFT);
  refusal.value = undefined;
}

/** Goes `steps` further back through the sent messages, but never over what the user has typed. Says if it did. */
export function recall(steps: 1 | -1): boolean {
  const choices = ["", ...(sent.get(chat.value) ?? []).toReversed()];
  if (!text.value) recalled = 0;
  const next = choices[recalled + steps];
  if (text.value !== choices[recalled] || next === undefined) return false;
  recalled += steps;
  edit({ text: next });
  return true;
}

bridge.onMessage((message) => {
  if (message.type === "timeline" && draftOf("").text) {
    prepend(draftOf(""), message.chat);
    edit(NO_DRAFT, "");
  } else if (message.type === "kept" && !sent.has(message.chat)) {
    const isTyping = message.chat in drafts.value;
    prepend(message.draft, message.chat);
    sent.set(message.chat, message.sent);
    if (isTyping) edit(draftOf(message.chat), message.chat);
  } else if (message.type === "draft") {
    prepend(message.draft, message.chat);
    refusal.value = message.problem;
  }
  if (message.type === "draft" || message.type === "compose") compose();
});
