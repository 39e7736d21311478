// What stands between the user and a working, fully gated agent, each with its next step.

import type { ComponentChildren, VNode } from "preact";
import type { Level } from "../../extension/src/generated/core";
import { Button, Icon } from "../shared/controls";
import { Prose } from "../shared/prose";
import { inOtherWindow } from "./items";
import { agent, bridge, intend, refusal, running } from "./state";

export function Banners(): VNode {
  const status = bridge.status.value;
  const failure = agent.value.type === "failed" ? agent.value : undefined;
  const confirming = (id: string, agreed: boolean) => (): void => intend({ type: "confirm", id, agreed });
  return (
    <div class="banners">
      {failure && (
        <Banner level="error" title={failure.title} text={failure.detail}>
          {failure.steps.map(({ label, command }, index) => (
            <Button key={command} kind={index === 0 ? "primary" : "secondary"} onClick={running(command)}>
              {label}
            </Button>
          ))}
        </Banner>
      )}
      {status?.confirmations.map(({ id, title, detail, agree }) => (
        <Banner key={id} level="warning" title={title} text={detail}>
          <Button onClick={confirming(id, true)}>{agree}</Button>
          <Button onClick={confirming(id, false)}>Not now</Button>
        </Banner>
      ))}
      {status?.problems.map((problem, index) => (
        <Banner key={problem} level="warning" text={problem}>
          {status.repairable && index === status.problems.length - 1 && (
            <Button kind="primary" onClick={() => intend({ type: "repair" })}>
              Repair
            </Button>
          )}
        </Banner>
      ))}
      {status?.coverage === "partial" && (
        <Banner
          level="warning"
          title="Only partly gated"
          text="The gate sees only the calls that this agent asks about. All others run unchecked."
        />
      )}
      {status?.mode === "denyAll" && <Banner level="info" text="Deny all is on: every call is blocked." />}
      {inOtherWindow.value && <Banner level="info" text="A card of this chat waits in another window." />}
      {refusal.value && (
        <Banner level="error" text={refusal.value}>
          <Button onClick={() => (refusal.value = undefined)}>Dismiss</Button>
        </Banner>
      )}
    </div>
  );
}

interface Props {
  readonly level: Level;
  readonly title?: string;
  readonly text: string;
  readonly children?: ComponentChildren;
}

function Banner({ level, title, text, children }: Props): VNode {
  return (
    <div class={`banner with-icon ${level}`} role={level === "info" ? "status" : "alert"}>
      <Icon name={level} />
      <div class="stack">
        {title && <strong>{title}</strong>}
        <p tabIndex={text.length > 200 ? 0 : undefined}>
          <Prose text={text} />
        </p>
        {children && <div class="steps">{children}</div>}
      </div>
    </div>
  );
}
