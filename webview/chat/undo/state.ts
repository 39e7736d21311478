// The undo that the user is looking at. Nothing is changed before they have seen its preview.

import { effect, signal } from "@preact/signals";
import type { UndoChoices, UndoPreview, UndoTarget } from "../../../extension/src/generated/core";
import { lastUndoable } from "../items";
import { bridge, chat, refusal, screen, waitingHere } from "../state";

export interface Undoing {
  readonly target: UndoTarget;
  readonly verb: "Undo" | "Redo";
  readonly step: "reading" | "choosing" | "applying";
  readonly preview?: UndoPreview;
  /** Why the last step did nothing. */
  readonly problem?: string;
}

export const undoing = signal<Undoing>();

/** `item` is a call, a turn's changes, a message or, for "Redo", an undo. */
export function beginUndo(item: number, { path, verb = "Undo" }: { path?: string; verb?: Undoing["verb"] } = {}): void {
  const target = { chat: chat.value, item, path };
  refusal.value = undefined;
  undoing.value = { target, verb, step: "reading" };
  bridge.post({ type: "undo", target });
}

export function applyUndo(choices: UndoChoices): void {
  const open = undoing.value;
  if (open?.step !== "choosing") return;
  undoing.value = { ...open, step: "applying", problem: undefined };
  bridge.post({ type: "undo", target: open.target, choices });
}

export function closeUndo(): void {
  undoing.value = undefined;
}

function isSame(a: UndoTarget, b: UndoTarget): boolean {
  return a.chat === b.chat && a.item === b.item && a.path === b.path;
}

// The dialog must not cover a card, or stand over another chat.
effect(() => {
  const open = undoing.peek();
  const isInTheWay = waitingHere.value.length > 0;
  if (chat.value !== open?.target.chat || isInTheWay) closeUndo();
});

bridge.onMessage((message) => {
  if (message.type === "undoLatest") {
    screen.value = "chat";
    if (lastUndoable.value === undefined) refusal.value = "There is no recent change to undo in this chat.";
    else beginUndo(lastUndoable.value);
  }
  if (message.type !== "undoProgress") return;
  const { target, progress } = message;
  const open = undoing.value && isSame(undoing.value.target, target) ? undoing.value : undefined;
  if (progress.type === "failed") refusal.value = progress.cause;
  if (!open) return;
  if (progress.type === "preview") {
    const problem = open.step === "applying" ? "A file has changed meanwhile, so nothing was touched." : undefined;
    undoing.value = { ...open, step: "choosing", preview: progress.preview, problem };
  } else {
    closeUndo();
  }
});
