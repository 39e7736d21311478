// The stretch of the chat that the page holds. Each item is a signal, so that news redraws that item alone.

import { computed, type Signal, signal } from "@preact/signals";
import type { Body, Item } from "../../extension/src/generated/core";
import { bridge, chat, report } from "./state";

const PAGE_ITEMS = 40;
const MAX_ITEMS = 300;

export interface Entry {
  readonly id: number;
  readonly item: Signal<Item>;
}

export const entries = signal<readonly Entry[]>([]);
export const hasEarlier = signal(false);
/** Whether the stretch reaches the chat's end. */
export const isLatest = signal(true);
/** Whether a card of this chat waits in another window. */
export const inOtherWindow = signal(false);

/** The entries under each call. Those whose parent the page doesn't hold are under `null`. */
export const tree = computed(() => {
  const children = new Map<number | null, Entry[]>([[null, []]]);
  for (const entry of entries.value) {
    const { body } = entry.item.peek();
    const parent = body.type === "call" ? body.call.parent : null;
    (children.get(parent) ?? children.get(null))?.push(entry);
    children.set(entry.id, []);
  }
  return children;
});

export const lastTask = lastOf("task");
export const lastPrompt = lastOf("user");

/** The latest call or turn whose changes can still be taken back. */
export const lastUndoable = computed(() => entries.value.findLast(({ item }) => isUndoable(item.value.body))?.id);

function isUndoable(body: Body): boolean {
  return body.type === "call" ? body.call.changes?.undoable === true : body.type === "changes" && body.undoable;
}

function lastOf<T extends Body["type"]>(type: T) {
  return computed(() => {
    const item = entries.value.findLast((entry) => entry.item.peek().body.type === type)?.item.value;
    return item as (Item & { body: { type: T } }) | undefined;
  });
}

let loading = false;

export function loadEarlier(): void {
  const first = entries.value[0];
  if (loading || !first) return;
  loading = true;
  bridge
    .ask({ type: "timeline", chat: chat.value, before: first.id, limit: PAGE_ITEMS })
    .then(({ items, more }) => {
      if (entries.value[0] !== first) return;
      entries.value = [...items.map(entryOf), ...entries.value];
      hasEarlier.value = more;
    }, report)
    .finally(() => (loading = false));
}

/** Lets go of the oldest items of a long chat, but of no waiting card. */
export function trim(): void {
  const all = entries.peek();
  if (all.length <= MAX_ITEMS) return;
  const start = all.findIndex(({ item }, index) => {
    const { body } = item.peek();
    return index >= all.length - MAX_ITEMS / 2 || (body.type === "call" && body.call.card);
  });
  if (start === 0) return;
  entries.value = all.slice(start);
  hasEarlier.value = true;
}

function entryOf(item: Item): Entry {
  return { id: item.id, item: signal(item) };
}

function find(id: number): Entry | undefined {
  return entries.value.findLast((entry) => entry.id === id);
}

function put(item: Item): void {
  const known = find(item.id);
  if (known) {
    known.item.value = item;
    return;
  }
  // A turn's list of changes can come after the next message, though it belongs before it.
  const place = entries.value.findLastIndex(({ id }) => id < item.id) + 1;
  const isOutside = (place === 0 && hasEarlier.value) || (place === entries.value.length && !isLatest.value);
  if (!isOutside) entries.value = entries.value.toSpliced(place, 0, entryOf(item));
}

function append(id: number, text: string): void {
  const item = find(id)?.item;
  const body = item?.value.body;
  if (item && body && "text" in body) item.value = { ...item.value, body: { ...body, text: body.text + text } };
}

bridge.onMessage((message) => {
  if (message.type !== "timeline") return;
  chat.value = message.chat;
  entries.value = message.timeline.items.map(entryOf);
  hasEarlier.value = message.timeline.more;
  inOtherWindow.value = message.timeline.elsewhere;
  isLatest.value = message.latest;
});

bridge.onOutput((output) => {
  if (!("chat" in output) || output.chat !== chat.value) return;
  if (output.type === "item") put(output.item);
  else append(output.item, output.text);
});
