// What `/` and `@` offer while the user types.

import { computed, effect, signal } from "@preact/signals";
import type { FileMention } from "../../extension/src/shared/chat";
import { attach, box, edit, text } from "./draft";
import { bridge, chatState } from "./state";

export interface Suggestion {
  readonly label: string;
  readonly detail: string;
  /** What takes the place of the word at the caret. */
  readonly word: string;
  readonly file?: FileMention;
}

/** Undefined while the list is dismissed. */
export const caret = signal<number>();
export const active = signal(0);
const files = signal<readonly FileMention[]>([]);

/** The `/command` that starts the message, or the `@file`, that ends at the caret. */
const word = computed(() => /^\/\S*$|(?<=^|\s)@\S*$/.exec(text.value.slice(0, caret.value ?? 0))?.[0] ?? "");

export const suggestions = computed((): readonly Suggestion[] => {
  const query = word.value.slice(1).toLowerCase();
  if (word.value.startsWith("/")) {
    return (chatState.value?.commands ?? [])
      .filter(({ name }) => name.startsWith(query))
      .map(({ name, description }) => ({ label: `/${name}`, detail: description, word: `/${name}` }));
  }
  if (!word.value) return [];
  return files.value
    .filter(({ label }) => label.toLowerCase().includes(query))
    .map((file) => {
      const slash = file.label.lastIndexOf("/") + 1;
      return { label: file.label.slice(slash), detail: file.label.slice(0, slash), word: `@${file.label}`, file };
    });
});

export function accept({ word: chosen, file }: Suggestion): void {
  const field = box.current;
  const end = caret.value ?? 0;
  if (!field) return;
  field.setRangeText(`${chosen} `, end - word.value.length, end, "end");
  edit({ text: field.value });
  caret.value = undefined;
  if (file) attach([file]);
}

/** Returns whether the list took the key. */
export function handleKey(key: string): boolean {
  const { length } = suggestions.value;
  const current = suggestions.value[active.value];
  if (!current) return false;
  if (key === "ArrowDown" || key === "ArrowUp") {
    active.value = (active.value + (key === "ArrowDown" ? 1 : length - 1)) % length;
  } else if (key === "Escape") {
    caret.value = undefined;
  } else if (key === "Tab" || (key === "Enter" && (current.file ?? current.word !== word.value))) {
    accept(current);
  } else {
    return false;
  }
  return true;
}

effect(() => {
  active.value = 0;
  if (word.value.startsWith("@")) bridge.post({ type: "findFiles", query: word.value.slice(1) });
});

bridge.onMessage((message) => {
  if (message.type === "files" && `@${message.query}` === word.value) files.value = message.files;
});
