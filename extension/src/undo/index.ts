// Undo in the editor: carries the pages' asks to the core, and the core's requests to the native copier.

import * as vscode from "vscode";
import type { UndoAnswer, UndoAsk, UndoChoices, UndoPreview, UndoTarget } from "../generated/core";
import { carriedProgram } from "../program";
import type { Core, Undo } from "../services";
import { Copier } from "./copier";

type Answer<T extends UndoAnswer["type"]> = Extract<UndoAnswer, { type: T }>;

export function createUndo(context: vscode.ExtensionContext, core: Core): Undo {
  const program = carriedProgram(context);
  const copier = program ? new Copier(program, (id, reply) => core.send({ type: "copier", id, reply })) : undefined;
  const waiting = new Map<number, (answer: UndoAnswer) => void>();
  let lastId = 0;

  async function ask<T extends UndoAnswer["type"]>(target: UndoTarget, what: UndoAsk): Promise<Answer<T>> {
    const id = ++lastId;
    const answer = await new Promise<UndoAnswer>((resolve) => {
      waiting.set(id, resolve);
      core.send({ type: "undo", id, target, ask: what });
    });
    waiting.delete(id);
    if (answer.type === "failed") throw new Error(answer.message);
    return answer as Answer<T>;
  }

  context.subscriptions.push(
    { dispose: () => copier?.dispose() },
    core.onOutput((output) => {
      if (output.type === "copier") copier?.send(output.id, output.request);
      if (output.type === "undo") waiting.get(output.id)?.(output.answer);
    }),
    core.onReset(() => {
      copier?.dispose();
      for (const resolve of waiting.values()) resolve({ type: "failed", message: "The gate crashed. Try again." });
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      if (uri.scheme === "file") core.send({ type: "saved", path: uri.fsPath });
    }),
  );

  return {
    sides: (target) => ask<"sides">(target, { type: "sides" }),
    preview: async (target) => (await ask<"preview">(target, { type: "preview", unsaved: unsavedPaths() })).preview,
    async apply(target: UndoTarget, choices: UndoChoices): Promise<UndoPreview | null> {
      const answer = await ask<"preview" | "done">(target, { type: "apply", unsaved: unsavedPaths(), choices });
      if (answer.type === "preview") return answer.preview;
      for (const { uri } of unsavedDocuments()) if (answer.overruled.includes(uri.fsPath)) await revert(uri);
      return null;
    },
  };
}

function unsavedDocuments(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === "file");
}

function unsavedPaths(): string[] {
  return unsavedDocuments().map(({ uri }) => uri.fsPath);
}

/** The editor's own undo still has the text that is given up. */
async function revert(uri: vscode.Uri): Promise<void> {
  await vscode.window.showTextDocument(uri);
  await vscode.commands.executeCommand("workbench.action.files.revert");
}
