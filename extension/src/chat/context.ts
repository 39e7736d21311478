// What the editor can add to a message: files and the selection.

import * as vscode from "vscode";
import type { Attachment } from "../shared/agent";
import type { Draft, FileMention } from "../shared/chat";

const MAX_CHARACTERS = 400_000;
const MAX_FILES = 50_000;
const MAX_MATCHES = 12;
const LISTING_LIFE_MS = 10_000;
const GENERATED = "**/{.git,node_modules,target,dist,.next,.venv,__pycache__}/**";

let listing: { readonly at: number; readonly files: Thenable<FileMention[]> } | undefined;

export function mention(uri: vscode.Uri): FileMention {
  return { type: "file", label: vscode.workspace.asRelativePath(uri), uri: uri.toString() };
}

/** The workspace's files whose path holds `query`. A match in the name comes first, then the shorter path. */
export async function findFiles(query: string): Promise<FileMention[]> {
  if (!listing || Date.now() - listing.at > LISTING_LIFE_MS) {
    const files = vscode.workspace.findFiles("**/*", GENERATED, MAX_FILES).then((uris) => uris.map(mention));
    listing = { at: Date.now(), files };
  }
  const wanted = query.toLowerCase();
  return (await listing.files)
    .map((file) => ({ file, at: file.label.toLowerCase().lastIndexOf(wanted) }))
    .filter(({ at }) => at >= 0)
    .map(({ file, at }) => ({ file, inName: Number(at > file.label.lastIndexOf("/")) }))
    .sort((a, b) => b.inName - a.inName || a.file.label.length - b.file.label.length)
    .slice(0, MAX_MATCHES)
    .map(({ file }) => file);
}

/** `src/app.ts:3-7`, while text is selected in an editor. */
export function selectionLabel(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) return undefined;
  const { start, end } = editor.selection;
  const last = end.character === 0 ? end.line : end.line + 1;
  const lines = last > start.line + 1 ? [start.line + 1, last] : [last];
  return `${vscode.workspace.asRelativePath(editor.document.uri)}:${lines.join("-")}`;
}

/** The selected text, or else the whole of the active file. */
export function editorContext(): Draft["context"] {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return [];
  const { document, selection } = editor;
  const label = selectionLabel();
  return [label ? textAttachment(label, document.uri.toString(), document.getText(selection)) : mention(document.uri)];
}

/** Reads each mentioned file as the editor has it, saved or not. */
export function readContext(context: Draft["context"]): Promise<Attachment[]> {
  return Promise.all(
    context.map(async (entry) => {
      if (entry.type !== "file") return entry;
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(entry.uri));
      return textAttachment(entry.label, entry.uri, document.getText());
    }),
  );
}

function textAttachment(label: string, uri: string, text: string): Attachment {
  if (text.length > MAX_CHARACTERS) {
    throw new Error(`${label} is too long to attach: the limit is ${MAX_CHARACTERS.toLocaleString("en")} characters.`);
  }
  return { type: "text", label, uri, text };
}
