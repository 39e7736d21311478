// Where a chat's unsent words outlast the window: a file for each chat, which holds no secret.
//
// A text with a secret is masked in the file. Its true form lies in the editor's secret storage until it is sent.

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type * as vscode from "vscode";
import type { Core } from "../services";
import type { Message } from "../shared/agent";
import { type Draft, NO_DRAFT } from "../shared/chat";

const VERSION = 1;

export interface Unsent {
  readonly draft: Draft;
  readonly queue: readonly Message[];
  /** The latest messages as they were typed, oldest first, for the Up key. */
  readonly sent: readonly string[];
}

export const NOTHING_UNSENT: Unsent = { draft: NO_DRAFT, queue: [], sent: [] };

/** Stands in the file for a text with a secret. `sealed` is its place in the secret storage's list. */
interface Masked {
  readonly masked: string;
  readonly sealed: number;
}

export class UnsentStore {
  readonly #folder: string;
  /** The chats that have an entry in secret storage. Opening that can raise a keyring prompt, so no other does. */
  readonly #sealed = new Set<string>();

  constructor(
    private readonly context: Pick<vscode.ExtensionContext, "globalStorageUri" | "secrets">,
    private readonly core: Pick<Core, "redact">,
  ) {
    this.#folder = join(context.globalStorageUri.fsPath, "unsent");
  }

  async read(chat: string): Promise<Unsent> {
    const file = this.#file(chat);
    if (!existsSync(file)) return NOTHING_UNSENT;
    const json = readFileSync(file, "utf8");
    const { v, sealed } = JSON.parse(json) as { v: number; sealed: boolean };
    if (v !== VERSION) throw new Error(`${file} was written by a later release.`);
    if (sealed) this.#sealed.add(chat);
    const originals = sealed ? await this.#unseal(chat) : [];
    const unmask = (key: string, value: unknown): unknown => {
      if (key !== "text" || typeof value === "string") return value;
      const { masked, sealed } = value as Masked;
      const original = originals[sealed];
      // The window may have closed between the two writes.
      return original !== undefined && this.core.redact(original) === masked ? original : masked;
    };
    return (JSON.parse(json, unmask) as { unsent: Unsent }).unsent;
  }

  /** The file is written before this returns. */
  async write(chat: string, { draft, queue, sent }: Unsent): Promise<void> {
    const originals: string[] = [];
    const mask = (key: string, value: unknown): unknown => {
      if (key !== "text" || typeof value !== "string") return value;
      const masked = this.core.redact(value);
      return masked === value ? value : ({ masked, sealed: originals.push(value) - 1 } satisfies Masked);
    };
    const unsent = { draft, queue, sent: sent.filter((text) => this.core.redact(text) === text) };
    const body = JSON.stringify(unsent, mask);

    const file = this.#file(chat);
    const beside = `${file}.${process.pid}`;
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(beside, `{"v":${VERSION},"sealed":${originals.length > 0},"unsent":${body}}`, { mode: 0o600 });
    renameSync(beside, file);
    await this.#seal(chat, originals);
  }

  async delete(chat: string): Promise<void> {
    await this.read(chat).catch(() => undefined);
    rmSync(this.#file(chat), { force: true });
    await this.#seal(chat, []);
  }

  #file(chat: string): string {
    return join(this.#folder, `${encodeURIComponent(chat)}.json`);
  }

  async #seal(chat: string, originals: readonly string[]): Promise<void> {
    const { secrets } = this.context;
    if (originals.length > 0) {
      this.#sealed.add(chat);
      await secrets.store(secretKey(chat), JSON.stringify(originals));
    } else if (this.#sealed.delete(chat)) {
      await secrets.delete(secretKey(chat));
    }
  }

  async #unseal(chat: string): Promise<readonly string[]> {
    const stored = await this.context.secrets.get(secretKey(chat)).then(undefined, () => undefined);
    return JSON.parse(stored ?? "[]") as string[];
  }
}

function secretKey(chat: string): string {
  return `unsent.${chat}`;
}
