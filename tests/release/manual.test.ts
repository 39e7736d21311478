import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { manual, manualFile } from "../../extension/scripts/manual";

test("docs/settings.md matches the manifest", () => {
  assert.equal(readFileSync(manualFile, "utf8"), manual(), "run `npm run docs`");
});
