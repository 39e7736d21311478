// What guards a call once it is allowed: the sandbox and undo.

import type { VNode } from "preact";
import { sandboxWords } from "../../extension/src/shared/words";
import { Prose } from "../shared/prose";
import { bridge } from "./state";
import { Group, Mark } from "./widgets";

const UNDO =
  "What a call overwrites, moves or deletes is copied first, so that you can take it back in the chat. Build output and caches are not.";

export function Protection(): VNode | null {
  if (!bridge.status.value) return null;
  const { sandbox, undo } = bridge.status.value;
  const words = sandboxWords(sandbox);
  return (
    <Group title="Sandbox and undo">
      <ul class="rows protection">
        <Row
          holds={sandbox.state === "confined"}
          name={words?.name ?? "Not known yet"}
          meaning={words?.meaning ?? "Whether commands can run in the sandbox shows once Hermes has started."}
        />
        <Row holds={undo === null} name={undo === null ? "Undo is on" : "No undo"} meaning={undo ?? UNDO} />
      </ul>
    </Group>
  );
}

function Row({ holds, name, meaning }: { holds: boolean; name: string; meaning: string }): VNode {
  return (
    <li>
      <div class="row">
        <Mark verdict={holds ? "allow" : "ask"}>{name}</Mark>
        <span class="row-text">
          <Prose text={meaning} />
        </span>
      </div>
    </li>
  );
}
