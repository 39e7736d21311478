// What the core needs to know of the files that hold the workspace's settings.

import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const GIT_TIMEOUT_MS = 3000;

/** The file, unless the workspace has none on disk. */
export function settingsFile(): string | undefined {
  const { workspaceFile, workspaceFolders } = vscode.workspace;
  if (workspaceFile) return workspaceFile.scheme === "untitled" ? undefined : workspaceFile.fsPath;
  return workspaceFolders?.[0] && join(workspaceFolders[0].uri.fsPath, ".vscode", "settings.json");
}

/** A new clone or copy makes its folders anew, while a pull or an edit keeps them. */
export function checkout(): string | null {
  const file = settingsFile();
  if (file === undefined) return null;
  const folder = dirname(file);
  const root = vscode.workspace.workspaceFile ? folder : dirname(folder);
  return [root, join(root, ".git"), folder].map(birth).join();
}

function birth(path: string): string {
  try {
    const { ino, birthtimeMs } = statSync(path);
    // A number is soon used again, so it serves only where the file system keeps no time.
    return String(birthtimeMs || ino);
  } catch {
    return "";
  }
}

export function isTracked(file: string): Promise<boolean> {
  const args = ["-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", "--", basename(file)];
  return promisify(execFile)("git", args, { cwd: dirname(file), timeout: GIT_TIMEOUT_MS }).then(
    () => true,
    () => false,
  );
}
