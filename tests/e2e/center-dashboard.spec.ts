// Hermes's own dashboard inside the Control Center.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { expect, terminal, test } from "../support";
import { Center } from "./pages/center";
import { Chat } from "./pages/chat";

const DASHBOARD = /python.*hermes dashboard/;

test.use({ setup: { password: true } });

test("the dashboard works behind the editor's password and proxy, and stops with the page", async ({
  page,
  editor,
  model,
  world,
}) => {
  const center = await Center.open(page, "Hermes");
  expect(editor.processes(DASHBOARD)).toEqual([]);
  const frame = await center.startDashboard();
  const address = new URL(await frame.getAttribute("src"));
  await page.screenshot({ path: test.info().outputPath("dashboard.png") });
  expect(address.origin).toBe(new URL(page.url()).origin);

  const inside = await frame
    .contentFrame()
    .locator("body")
    .evaluate(async () => {
      const { __HERMES_BASE_PATH__: base, __HERMES_SESSION_TOKEN__: token } = window;
      const config = await fetch(`${base}/api/config`, { headers: { "X-Hermes-Session-Token": token } });
      const socket = new WebSocket(`ws://${location.host}${base}/api/events?channel=test&token=${token}`);
      const connection = await new Promise((resolve) => (socket.onopen = socket.onclose = ({ type }) => resolve(type)));
      const editor = await Promise.resolve()
        .then(() => top.document.title)
        .catch((error) => error.name);
      return { config: await config.text(), connection, editor };
    });
  expect(inside).toEqual({
    config: expect.stringContaining("scripted"),
    connection: "open",
    editor: "SecurityError",
  });

  const [, , relayPort] = address.pathname.split("/");
  const withoutLogin = await fetch(`${address}api/status`, { redirect: "manual" });
  const withoutPath = await fetch(`http://127.0.0.1:${relayPort}/`);
  expect([withoutLogin.status, withoutPath.status]).toEqual([401, 404]);

  const [pid] = editor.processes(DASHBOARD);
  const port = listeningPort(pid);
  editor.set({ "hermes.permissionMode": "autoApprove" });
  model.script("look at the dashboard", [terminal(`curl -s -o page.html http://127.0.0.1:${port}/`), "Done."]);
  const chat = await Chat.open(page);
  await chat.send("look at the dashboard");
  await expect(chat.card("curl")).toContainText("reaching Hermes through its own port");
  await chat.answer("curl", "Reject once");
  await model.finished("look at the dashboard");
  expect(world.exists("page.html")).toBe(false);

  await center.close();
  await expect.poll(() => editor.processes(DASHBOARD)).toEqual([]);
  await expect(fetch(`http://127.0.0.1:${relayPort}/`)).rejects.toThrow();
});

test("the dashboard ends with an extension host that crashes", async ({ page, editor }) => {
  await (await Center.open(page)).startDashboard();
  const pids = editor.processes(DASHBOARD);
  expect(pids).not.toEqual([]);
  process.kill(editor.processes(/--type=extensionHost/)[0], "SIGKILL");
  // An orphan that nobody has reaped keeps its folder, but not its files.
  await expect.poll(() => pids.filter((pid) => existsSync(`/proc/${pid}/fd/1`))).toEqual([]);
});

/** The port on which a process listens, which must be on 127.0.0.1. */
function listeningPort(pid: number): number {
  const sockets = readdirSync(`/proc/${pid}/fd`).map((fd) =>
    statSync(`/proc/${pid}/fd/${fd}`, { throwIfNoEntry: false }),
  );
  const table = readFileSync(`/proc/${pid}/net/tcp`, "utf8").split("\n");
  const listeners = table
    .map((line) => line.trim().split(/\s+/))
    .filter((row) => row[3] === "0A" && sockets.some((socket) => socket?.isSocket() && socket.ino === Number(row[9])));
  expect(listeners.map((row) => row[1])).toEqual([expect.stringMatching(/^0100007F:/)]);
  return parseInt(listeners[0][1].split(":")[1], 16);
}
