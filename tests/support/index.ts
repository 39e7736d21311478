// What an end-to-end spec imports. The tests of a file share one model, world and editor for as long as their `setup`
// is the same; a failure gives the next test fresh ones.

import { test as base, expect, type Browser } from "@playwright/test";
import { writeFileSync } from "node:fs";
import { Editor, type EditorSetup } from "./editor";
import { Model } from "./model";
import { Ntfy } from "./ntfy";
import { World, type WorldSetup } from "./world";

export { expect } from "@playwright/test";
export { accessibilityViolations, webview } from "./browser";
export { runCommand } from "./editor";
export { until } from "./net";
export { Ntfy, type Phone } from "./ntfy";
export { call, delegate, hold, terminal, write, type Call } from "./script";
export type { Editor, Model, World };

type Setup = WorldSetup & EditorSetup;

/** The parts that tests share. The editor and ntfy start when a test first names them. */
interface Stage {
  readonly key: string;
  readonly model: Model;
  readonly world: World;
  editor?: Editor;
  ntfy?: Ntfy;
}

async function strike(stage: Stage | undefined): Promise<void> {
  await stage?.editor?.close();
  stage?.ntfy?.close();
  stage?.model.close();
  stage?.world.close();
}

interface Fixtures {
  setup: Setup;
  stage: Stage;
  model: Model;
  world: World;
  editor: Editor;
  ntfy: Ntfy;
}

const START_TIMEOUT = 180_000;

export const test = base.extend<Fixtures, { shared: { browser: Browser; stage?: Stage } }>({
  setup: [{}, { option: true }],
  shared: [
    async ({ browser }, use) => {
      const shared: { browser: Browser; stage?: Stage } = { browser };
      await use(shared);
      await strike(shared.stage);
    },
    { scope: "worker" },
  ],
  stage: async ({ shared, setup }, use, { file, repeatEachIndex }) => {
    const key = JSON.stringify([file, repeatEachIndex, setup]);
    if (shared.stage?.key !== key) {
      await strike(shared.stage);
      const model = await Model.start();
      shared.stage = { key, model, world: await World.create(model.url, setup) };
    }
    await use(shared.stage);
  },
  model: ({ stage }, use) => use(stage.model),
  world: ({ stage }, use) => use(stage.world),
  ntfy: async ({ stage }, use) => use((stage.ntfy ??= await Ntfy.start())),
  editor: [
    async ({ shared, stage, setup }, use, info) => {
      const editor = (stage.editor ??= await Editor.start(shared.browser, stage.world, setup));
      await use(editor);
      if (info.status !== info.expectedStatus) {
        const logs = editor.logs();
        writeFileSync(info.outputPath("editor.log"), logs);
        await info.attach("editor.log", { path: info.outputPath("editor.log") });
        console.log(logs.split("\n").slice(-40).join("\n"));
      }
      expect(editor.outsideRequests.splice(0), "requests that tried to leave loopback").toEqual([]);
    },
    { timeout: START_TIMEOUT },
  ],
  context: ({ editor }, use) => use(editor.context),
  page: ({ editor }, use) => use(editor.page),
});
