// The notes that the user is writing on cards. One that no answer carried to the agent goes to the message box.

import { signal } from "@preact/signals";
import type { Item } from "../../extension/src/generated/core";
import { prepend } from "./draft";
import { bridge, chat } from "./state";

/** By chat and item, so that a note outlasts a look at another chat. */
const notes = signal<ReadonlyMap<string, string>>(new Map());

const keyOf = (id: string, item: number): string => `${id}/${item}`;

/** Undefined until the user asks for the field. */
export function noteOn(item: number): string | undefined {
  return notes.value.get(keyOf(chat.value, item));
}

export function setNote(item: number, note: string): void {
  notes.value = new Map(notes.value).set(keyOf(chat.value, item), note);
}

function follow(id: string, { id: item, body }: Item): void {
  const note = notes.value.get(keyOf(id, item));
  if (note === undefined || body.type !== "call" || !body.call.outcome) return;
  notes.value = new Map([...notes.value].filter(([key]) => key !== keyOf(id, item)));
  if (note.trim() && body.call.outcome.note === null) prepend({ text: note, context: [] }, id);
}

bridge.onOutput((output) => {
  if (output.type === "item") follow(output.chat, output.item);
});

bridge.onMessage((message) => {
  if (message.type === "timeline") for (const item of message.timeline.items) follow(message.chat, item);
});
