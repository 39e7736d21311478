// The `hermes-gate` command that a platform's VSIX carries.

import { existsSync } from "node:fs";
import type * as vscode from "vscode";

export const PROGRAM_NAME = process.platform === "win32" ? "hermes-gate.exe" : "hermes-gate";

/** Its path, or nothing in the universal VSIX. */
export function carriedProgram(context: vscode.ExtensionContext): string | undefined {
  const path = context.asAbsolutePath(`bin/${PROGRAM_NAME}`);
  return existsSync(path) ? path : undefined;
}
