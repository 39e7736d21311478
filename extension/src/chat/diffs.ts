// A change in VS Code's diff editor: kept true to the disk while its card waits, and from undo's copies after that.

import { unwatchFile, watchFile } from "node:fs";
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Item } from "../generated/core";
import type { Services } from "../services";

const SCHEME = "hermes-diff";
const POLL_MS = 300;

interface Edit {
  readonly chat: string;
  readonly item: number;
  readonly path: string;
}

type Side = Edit & { readonly side: "before" | "after" };

async function sides({ core, undo }: Services, edit: Edit): Promise<Record<Side["side"], string>> {
  const waits = core.status.waiting.some(({ chat, item }) => chat === edit.chat && item === edit.item);
  return waits ? core.ask({ type: "sides", ...edit }) : undo.sides(edit);
}

export async function openDiff(services: Services, { chat, item, path }: Edit): Promise<void> {
  // Throws the reason if the two sides are gone, which spares the user an editor that can't load.
  await sides(services, { chat, item, path });
  const uri = (side: Side["side"]): vscode.Uri =>
    vscode.Uri.file(path).with({ scheme: SCHEME, query: JSON.stringify({ chat, item, path, side }) });
  await vscode.commands.executeCommand("vscode.diff", uri("before"), uri("after"), `${basename(path)} (Hermes)`);
}

export function serveDiffs(services: Services): vscode.Disposable {
  const { core } = services;
  const changed = new vscode.EventEmitter<vscode.Uri>();
  /** The files of each waiting card. They are polled, since one may not exist yet or lie outside the workspace. */
  let watched: Edit[] = [];

  function refresh(): void {
    core.send({ type: "refresh" });
  }

  function watch(edits: Edit[]): void {
    const before = new Set(watched.map(({ path }) => path));
    const after = new Set(edits.map(({ path }) => path));
    for (const path of before) if (!after.has(path)) unwatchFile(path, refresh);
    for (const path of after) if (!before.has(path)) watchFile(path, { interval: POLL_MS, persistent: false }, refresh);
    watched = edits;
  }

  function follow(chat: string, { id, body }: Item): void {
    if (body.type !== "call" || body.call.diffs.length === 0) return;
    const isThis = (edit: Edit): boolean => edit.chat === chat && edit.item === id;
    const edits = body.call.card ? body.call.diffs.map(({ path }) => ({ chat, item: id, path })) : [];
    watch([...watched.filter((edit) => !isThis(edit)), ...edits]);
    if (!body.call.card) return;
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === SCHEME && isThis(sideOf(uri))) changed.fire(uri);
    }
  }

  const unwatch = (): void => watch([]);
  return vscode.Disposable.from(
    changed,
    { dispose: unwatch },
    core.onReset(unwatch),
    core.onOutput((output) => {
      if (output.type === "item") follow(output.chat, output.item);
    }),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      async provideTextDocumentContent(uri) {
        const { side, ...edit } = sideOf(uri);
        return (await sides(services, edit))[side];
      },
    }),
  );
}

function sideOf(uri: vscode.Uri): Side {
  return JSON.parse(uri.query) as Side;
}
