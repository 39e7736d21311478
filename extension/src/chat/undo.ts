// Carries the page's undo to the service, and its answer back.

import type { UndoChoices, UndoTarget } from "../generated/core";
import type { Undo } from "../services";
import type { UndoProgress } from "../shared/chat";
import { messageOf } from "../shared/words";

export async function advanceUndo(undo: Undo, target: UndoTarget, choices?: UndoChoices): Promise<UndoProgress> {
  try {
    const preview = await (choices ? undo.apply(target, choices) : undo.preview(target));
    return preview ? { type: "preview", preview } : { type: "done" };
  } catch (error) {
    return { type: "failed", cause: messageOf(error) };
  }
}
