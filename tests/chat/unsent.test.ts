import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { UnsentStore } from "../../extension/src/chat/unsent-store";

const core = { redact: (text: string) => text.replaceAll(/hunter\d/g, "[redacted]") };
const unsent = (text: string) => ({
  draft: { text, context: [{ type: "text", label: "a", uri: "file:///a", text: `key = ${text}` }] as const },
  queue: [{ text, attachments: [] }],
  sent: ["hello"],
});

function editor(t: TestContext) {
  const folder = mkdtempSync(join(tmpdir(), "unsent-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const vault = new Map<string, string>();
  const secrets = {
    get: async (key: string) => vault.get(key),
    store: async (key: string, value: string) => vault.set(key, value),
    delete: async (key: string) => vault.delete(key),
  };
  const open = () => new UnsentStore({ globalStorageUri: { fsPath: folder }, secrets } as never, core);
  return { vault, open, folder, file: join(folder, "unsent", "c.json") };
}

test("a secret comes back whole, and lies only in secret storage until it is gone", async (t) => {
  const { vault, open, file } = editor(t);
  await open().write("c", { ...unsent("hunter1"), sent: ["hello", "hunter2"] });
  assert.doesNotMatch(readFileSync(file, "utf8"), /hunter/);

  const store = open();
  assert.deepEqual(await store.read("c"), unsent("hunter1"));
  await store.write("c", unsent("plain"));
  assert.equal(vault.size, 0);

  await store.write("c", unsent("hunter1"));
  await open().delete("c");
  assert.deepEqual([vault.size, (await open().read("c")).queue], [0, []]);
});

test("without its entry in secret storage, only the secret is lost", async (t) => {
  const { vault, open } = editor(t);
  await open().write("c", unsent("use hunter1 here"));
  vault.clear();
  assert.deepEqual(await open().read("c"), unsent("use [redacted] here"));
});

test("format 1 opens, and a later one is refused", async (t) => {
  const { open, folder, file } = editor(t);
  const kept = { draft: { text: "hi", context: [] }, queue: [], sent: [] };
  mkdirSync(join(folder, "unsent"));
  writeFileSync(file, JSON.stringify({ v: 1, sealed: false, unsent: kept }));
  assert.deepEqual(await open().read("c"), kept);
  writeFileSync(file, JSON.stringify({ v: 2 }));
  await assert.rejects(open().read("c"), /later release/);
});
