// How a call stands to the sandbox, and the way out of it for one run.

import type { VNode } from "preact";
import type { CallView } from "../../extension/src/generated/core";
import { Button, Icon } from "../shared/controls";
import { focusComposer } from "./draft";
import { bridge, chat, refusal, report } from "./state";

/** Whether a running process has raised it, by reaching beyond its bounds. */
export function isFromProcess({ tool }: CallView): boolean {
  return tool === "sandbox";
}

/** Undefined where the sandbox can't be lifted, or doesn't hold. */
export function liftKey({ sandbox }: CallView): string | undefined {
  return (sandbox?.state === "confined" && sandbox.key) || undefined;
}

export function Unconfined({ call }: { call: CallView }): VNode | null {
  return call.sandbox?.state === "lifted" && call.progress !== "refused" ? (
    <span class="tag" title="Outside the sandbox, with all your rights">
      <Icon name="unlock" />
      Unconfined
    </span>
  ) : null;
}

interface Props {
  readonly call: CallView;
  readonly disabled?: boolean;
  /** Gets the agent to make the call again. Without it, the call still waits for its answer. */
  readonly then?: () => void;
}

export function RunUnconfined({ call, disabled = false, then }: Props): VNode | null {
  const key = liftKey(call);
  if (key === undefined) return null;
  const lift = (): void => {
    if (disabled) return;
    refusal.value = undefined;
    bridge.intend({ type: "liftSandbox", chat: chat.value, key }).then(then, report);
  };
  return (
    <Button
      kind="link"
      title="This one command runs outside the sandbox, with all your rights"
      aria-disabled={disabled}
      onClick={lift}
    >
      Run once unconfined{!then && "…"}
    </Button>
  );
}

/** All of it is an attachment: the user has typed none of it, so it must permit nothing. */
export function askToRunAgain({ subject }: CallView): void {
  const text = `The user has lifted the sandbox for one run of this call. Repeat it unchanged.\n${subject}`;
  const context = [{ type: "text", label: "Run it again, unconfined", uri: "chat:call", text }] as const;
  bridge.post({ type: "send", chat: chat.value, draft: { text: "", context } });
  focusComposer();
}
