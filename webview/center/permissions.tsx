// The mode, the rules, and a box to try a command against them.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Verdict } from "../../extension/src/generated/core";
import { MODE_ORDER, MODES } from "../../extension/src/shared/words";
import { Button, Icon } from "../shared/controls";
import { Parts } from "../shared/parts";
import { Prose } from "../shared/prose";
import { Protection } from "./protection";
import { useIntent, useQuery } from "./requests";
import { Rules } from "./rules";
import { bridge, chat } from "./state";
import { Group, Mark, Problem, rove } from "./widgets";

const FORECASTS: Readonly<Record<Verdict, string>> = {
  allow: "Would run",
  ask: "Would ask",
  block: "Would be blocked",
};

export function Permissions(): VNode {
  return (
    <>
      <Modes />
      <Protection />
      <Rules />
      <TryCommand />
    </>
  );
}

function Modes(): VNode | null {
  if (!bridge.status.value) return null;
  const { mode: current, forbiddenModes, ownMode, modeInWorkspace, problems, repairable } = bridge.status.value;
  const place = modeInWorkspace ? "this workspace's settings" : "your user settings";
  const behind = modeInWorkspace && ownMode !== current ? ` Your own settings say ${MODES[ownMode].name}.` : "";
  return (
    <Group
      title="Mode"
      about={`Applies at once, also to waiting cards. Kept in ${place} as \`hermes.permissionMode\`.${behind}`}
    >
      {problems.map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
      {repairable && <Repair />}
      {/* Not native radios: an arrow key would turn on each mode that it passes, and release waiting cards. */}
      <div class="modes" role="radiogroup" aria-label="Permission mode" onKeyDown={rove}>
        {MODE_ORDER.map((mode) => (
          <button
            key={mode}
            type="button"
            role="radio"
            aria-checked={mode === current}
            aria-label={MODES[mode].name}
            aria-describedby={`meaning-${mode}`}
            aria-disabled={forbiddenModes.includes(mode)}
            tabIndex={mode === current ? 0 : -1}
            onClick={() => {
              if (!forbiddenModes.includes(mode)) bridge.post({ type: "setMode", mode });
            }}
          >
            <span class="radio" />
            <strong>
              <Icon name={forbiddenModes.includes(mode) ? "lock" : MODES[mode].icon} />
              {MODES[mode].name}
            </strong>
            <span id={`meaning-${mode}`} class="muted">
              {forbiddenModes.includes(mode) ? "Your organisation forbids this mode." : MODES[mode].meaning}
            </span>
          </button>
        ))}
      </div>
    </Group>
  );
}

function Repair(): VNode {
  const [intend, refusal] = useIntent();
  return (
    <div class="controls">
      <Button kind="primary" onClick={() => intend({ type: "repair" })}>
        Repair
      </Button>
      <Problem text={refusal} />
    </div>
  );
}

function TryCommand(): VNode {
  const [command, setCommand] = useState("");
  return (
    <Group
      title="Try a command"
      about="See what the gate would do with it now, in this chat and in its shell's folder. Nothing runs."
    >
      <input
        class="code"
        aria-label="Command to try"
        placeholder="git push --force"
        spellcheck={false}
        value={command}
        onInput={(event) => setCommand(event.currentTarget.value)}
      />
      <div role="status">{command.trim() && <Forecast command={command} />}</div>
    </Group>
  );
}

function Forecast({ command }: { command: string }): VNode {
  const { reply, error } = useQuery({ type: "try", chat: chat.value, command }, "rules", "task", "activity");
  if (!reply) return <Problem text={error} />;
  const { verdict, reason, rule, parts } = reply.call;
  return (
    <div class="box" ref={reveal}>
      <div class="controls">
        <Mark verdict={verdict}>{FORECASTS[verdict]}</Mark>
        <span class="muted">
          Rule: <code>{rule}</code> · in <code>{reply.folder}</code>
        </span>
      </div>
      <p>
        <Prose text={reason} />
      </p>
      <Parts parts={parts} />
    </div>
  );
}

function reveal(element: Element | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
