// What the editor can add to a message: files and the selection.

import { extname } from "node:path";
import * as vscode from "vscode";
import type { Attachment } from "../shared/agent";
import { type Draft, type FileMention, IMAGE_TYPES, MAX_IMAGE_MB } from "../shared/chat";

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
  return `${vscode.workspace.asRelativePath(editor.document.uri)}:${linesOf(editor.selection).join("-")}`;
}

/** The first line and, if it is another, the last. */
function linesOf({ start, end }: vscode.Range): number[] {
  const last = end.character === 0 ? end.line : end.line + 1;
  return last > start.line + 1 ? [start.line + 1, last] : [last];
}

/** The selected text, or else the whole of the active file. */
export function editorContext(): Draft["context"] {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return [];
  const { document, selection } = editor;
  const label = selectionLabel();
  if (!label) return [mention(document.uri)];
  const lines = linesOf(selection);
  const place = lines.length > 1 ? `lines ${lines.join(" to ")}` : `line ${lines.join()}`;
  const remarks = [`A selection from ${place}, not the whole file.`, ...unsavedRemark(document)];
  const uri = `${document.uri.toString()}#L${lines.join(":")}`;
  return [textAttachment(label, uri, document.getText(selection), remarks)];
}

/** Reads each mentioned file as the editor has it, saved or not. */
export function readContext(context: Draft["context"]): Promise<Attachment[]> {
  return Promise.all(context.map(async (entry) => (entry.type === "file" ? read(entry) : entry)));
}

async function read({ label, uri }: FileMention): Promise<Attachment> {
  const file = vscode.Uri.parse(uri);
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
  if (open) return textAttachment(label, uri, open.getText(), unsavedRemark(open));

  const { type, size } = await vscode.workspace.fs.stat(file).then(undefined, refuse(label, "it is no longer there"));
  if (type & vscode.FileType.Directory) return textAttachment(label, uri, "", ["This is a folder."]);
  const mimeType = IMAGE_TYPES[extname(file.path).slice(1).toLowerCase()];
  if (mimeType) {
    if (size > MAX_IMAGE_MB * 2 ** 20) refuse(label, `the limit for an image is ${MAX_IMAGE_MB} MB`)();
    const base64 = Buffer.from(await vscode.workspace.fs.readFile(file)).toString("base64");
    return { type: "image", label, mimeType, base64 };
  }
  const unreadable = refuse(label, "it can't be read as text. Remove it, and name its path in the message instead");
  const document = await vscode.workspace.openTextDocument(file).then(undefined, unreadable);
  return textAttachment(label, uri, document.getText(), []);
}

function unsavedRemark({ isDirty }: vscode.TextDocument): string[] {
  return isDirty ? ["The editor holds changes that are not saved, so the file on disk differs."] : [];
}

/** `remarks` are for the model. */
function textAttachment(label: string, uri: string, text: string, remarks: readonly string[]): Attachment {
  if (text.length > MAX_CHARACTERS) refuse(label, `the limit is ${MAX_CHARACTERS.toLocaleString("en")} characters`)();
  return { type: "text", label, uri, text: remarks.length > 0 ? `[${remarks.join(" ")}]\n${text}` : text };
}

function refuse(label: string, cause: string): () => never {
  return () => {
    throw new Error(`${label} can't be attached: ${cause}.`);
  };
}
