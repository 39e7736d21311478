// A team's rules in the editor: the organisation's file, the repository's, and the store that the terminal shares.

import { accessibilityViolations, expect, terminal, test } from "../support";
import { Center } from "./pages/center";
import { Chat } from "./pages/chat";

test.use({
  setup: {
    files: {
      "~/.hermes/agentsfence/config.yaml": "compiler:\n  provider: rules\n",
      "~/organisation.yaml": "forbidden_modes: [yolo]\nrules:\n  deny: [sudo]\nprotected_paths: [legal]\n",
      ".hermes-gate.yaml": "# Ours\nrules:\n  allow:\n    - mkdir\n",
    },
    env: { AGENTSFENCE_ORGANISATION_FILE: "~/organisation.yaml" },
  },
});

test("each layer is shown and holds, and a typed rule is previewed and written to the repository", async ({
  editor,
  model,
  world,
}) => {
  const { page } = editor;
  const chat = await Chat.open(page);
  const center = await Center.open(page, "Permissions");
  const rows = (title: string) => center.group(title).getByRole("listitem");

  await expect(rows("Organisation")).toHaveText([/yolo is forbidden/, /Deny.*sudo.*line 3/, /Protect.*legal/]);
  await expect(center.group("Organisation").getByRole("img", { name: "Fixed by your organisation" })).toHaveCount(3);
  await expect(center.group("Organisation").getByRole("button")).toHaveCount(0);
  await expect(center.mode("YOLO")).toBeDisabled();

  await expect(rows("Repository")).toHaveText([/Allow.*mkdir.*Not in force/]);
  const verdict = await center.tryCommand("mkdir made");
  await expect(verdict).toContainText("Would ask");
  await center.button("Use its allow rules").click();
  await expect(verdict).toContainText(/Would run.*repository-allow/);

  await center.button("Add a rule").click();
  const form = center.frame.getByRole("form", { name: "Rule" });
  await form.getByLabel("Verdict").selectOption("Deny");
  await form.getByLabel("What the rule covers").fill("Bash(touch:*)");
  await expect(form.getByRole("status")).toContainText("Type touch *");
  await form.getByLabel("What the rule covers").fill("touch kept");
  await expect(form.getByRole("status")).toContainText(
    /Denies touch kept.*Matchestouch kept.*Doesn't matchtouch other/,
  );
  await form.getByLabel("Where").selectOption("The repository's file");
  expect(await accessibilityViolations(center.frame)).toEqual([]);
  await center.button("Save").click();
  await expect(rows("Repository")).toHaveText([/Deny.*touch kept/, /Allow.*mkdir\.hermes-gate/]);
  expect(world.read(".hermes-gate.yaml")).toBe("# Ours\nrules:\n  deny:\n    - touch kept\n  allow:\n    - mkdir\n");

  model.script("work", [terminal("mkdir made"), terminal("touch kept"), terminal("mkdir legal"), "Done."]);
  await chat.send("work");
  await model.finished("work");
  expect(["made", "kept", "legal"].map((path) => world.exists(path))).toEqual([true, false, false]);
});
