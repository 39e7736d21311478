// The scripted model and worlds for tests in another language: `node --import tsx tests/support/serve.ts`.
// It prints its address, serves `POST /<action>` with JSON both ways, and removes all that it made when stdin closes.

import { createServer, type IncomingMessage } from "node:http";
import { json, text } from "node:stream/consumers";
import { Model } from "./model";
import { listen } from "./net";
import type { Step } from "./script";
import { versionOf, World, type WorldSetup } from "./world";

const model = await Model.start();
const made: { close(): void }[] = [model];

const actions: Record<string, (body: never) => unknown> = {
  script: ({ key, steps }: { key: string; steps: Step[] }) => model.script(key, steps),
  aside: ({ key, step }: { key: string; step: Step }) => model.aside(key, step),
  results: ({ key }: { key: string }) => model.results(key),
  finished: ({ key }: { key: string }) => model.finished(key),
  key: ({ key }: { key?: string }) => void (model.key = key),
  requests: () => model.requests,
  world: async (setup: WorldSetup) => {
    // Under pytest, later versions take `~/.hermes` for the user's real profile, and ask for a folder of the test's own.
    const profile = versionOf(setup) === "0.19.0" ? ".hermes" : ".hermes-test";
    const world = await World.create(model.url, { profile, ...setup });
    made.push(world);
    const { root, workspace, hermesHome, env, hermesVersion } = world;
    return { root, workspace, hermesHome, env, hermesVersion, python: world.hermesProgram("python") };
  },
};

async function act(request: IncomingMessage): Promise<string> {
  const action = actions[request.url?.slice(1) ?? ""];
  if (!action) throw new Error(`The actions are ${Object.keys(actions).join(", ")}`);
  return JSON.stringify((await action((await json(request)) as never)) ?? null);
}

const server = createServer((request, response) => {
  act(request).then(
    (answer) => response.end(answer),
    (error: unknown) => response.writeHead(500).end(String(error)),
  );
});
console.log(`http://127.0.0.1:${await listen(server)}`);

await text(process.stdin);
for (const part of made) part.close();
process.exit();
