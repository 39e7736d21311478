// Opens the paths that the chat shows.

import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import * as vscode from "vscode";

/** `src/app.ts:12:3`, `src/app.ts:12-20` or `src/app.ts#L12`. */
const POSITION = /(?::|#L)(\d+)(?:[:-]L?\d+)?$/;

export async function openPath(reference: string): Promise<void> {
  const path = reference.replace(POSITION, "").replace(/^~(?=[/\\])/, homedir);
  const roots = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [homedir()];
  // Merely looking at a network path on Windows would call the host that the model named.
  const found = /^[/\\]{2}/.test(path) ? undefined : roots.map((root) => resolve(root, path)).find(existsSync);
  if (!found) throw new Error(`There is no file ${path} here.`);

  const uri = vscode.Uri.file(found);
  if (statSync(found).isDirectory()) {
    await vscode.commands.executeCommand("revealInExplorer", uri);
    return;
  }
  const line = Number(POSITION.exec(reference)?.[1] ?? 0) - 1;
  const options = line < 0 ? {} : { selection: new vscode.Range(line, 0, line, 0) };
  await vscode.commands.executeCommand("vscode.open", uri, options);
}
