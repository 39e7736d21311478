// Phone approvals: their state, the QR code, a test and the settings.

import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Choice, PhoneStatus } from "../../extension/src/generated/core";
import type { PhoneView } from "../../extension/src/shared/center";
import { type PhoneOptions, PRIORITIES } from "../../extension/src/shared/phone";
import { Button, Icon } from "../shared/controls";
import { useQuery } from "./requests";
import { bridge, phone, showCode } from "./state";
import { Group, Mark, Problem, Select } from "./widgets";

const BUTTONS: Readonly<Record<Choice, string>> = {
  allowOnce: "Approve once",
  allowSession: "Approve for session",
  rejectOnce: "Deny",
  alwaysDeny: "Deny",
};

/** The blank border that a QR code needs, in modules. */
const QUIET_ZONE = 4;

export function Phone(): VNode | null {
  useEffect(() => {
    bridge.post({ type: "watchPhone", showCode: showCode.value });
    return () => bridge.post({ type: "watchPhone", showCode: false });
  }, [showCode.value]);

  const view = phone.value;
  const status = bridge.status.value?.phone;
  if (!view || !status) return null;
  return (
    <>
      <Group
        title="Phone approvals"
        about="A card also goes to your phone through ntfy: at once if this window is not in focus, otherwise after 20 seconds. The first answer wins."
      >
        <div role="status">{view.hasTopic ? <State status={status} /> : "Not set up."}</div>
        <div class="controls">
          {view.hasTopic ? (
            <>
              <Button
                kind="primary"
                disabled={!view.options.enabled}
                onClick={() => bridge.post({ type: "testPhone" })}
              >
                Send a test
              </Button>
              <Button onClick={() => (showCode.value = !showCode.value)}>
                {showCode.value ? "Hide" : "Show"} the QR code
              </Button>
            </>
          ) : (
            <Button kind="primary" onClick={() => bridge.post({ type: "setUpPhone" })}>
              Set up phone approvals
            </Button>
          )}
        </div>
        {showCode.value && view.topic !== null && <Subscription server={view.options.server} topic={view.topic} />}
      </Group>
      {view.hasTopic && <Settings view={view} />}
    </>
  );
}

function State({ status }: { status: PhoneStatus }): VNode {
  switch (status.state) {
    case "off":
      return <>Off.</>;
    case "ready":
      return <Mark verdict="allow">On.</Mark>;
    case "testing":
      return (
        <span class="mark">
          <Icon name="loading" spin />
          Waiting for a tap on the test notification…
        </span>
      );
    case "tested":
      return <Mark verdict="allow">It works: you tapped “{BUTTONS[status.choice]}”.</Mark>;
    case "failed":
      return <Problem text={`Your phone can't be reached: ${status.cause.replace(/\.$/, "")}.`} />;
  }
}

function Subscription({ server, topic }: { server: string; topic: string }): VNode {
  const { reply, error } = useQuery({ type: "topic", server, topic });
  if (!reply) return <Problem text={error} />;
  const size = reply.qr.length + 2 * QUIET_ZONE;
  const modules = reply.qr.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <div class="box subscription">
      <svg class="qr" role="img" aria-label="QR code" viewBox={`${-QUIET_ZONE} ${-QUIET_ZONE} ${size} ${size}`}>
        <path d={modules.join("")} />
      </svg>
      <div class="stack">
        <ol>
          <li>Install the ntfy app on your phone.</li>
          <li>
            Scan the code, or subscribe to <code class="topic">{topic}</code> on <code>{server}</code>.
          </li>
          <li>Tap a button on the test notification. It runs nothing.</li>
        </ol>
        <p class="muted">Whoever knows the topic can answer for you. Keep it like a password.</p>
        <div class="controls">
          <Button icon="copy" onClick={() => bridge.post({ type: "copyTopic" })}>
            Copy the topic
          </Button>
        </div>
      </div>
    </div>
  );
}

function Settings({ view: { options, hasToken } }: { view: PhoneView }): VNode {
  const set = (options: Partial<PhoneOptions>): void => bridge.post({ type: "setPhone", options });
  const checkbox = (key: "enabled" | "sendCommand", label: string): VNode => (
    <label class="setting">
      <input type="checkbox" checked={options[key]} onChange={(event) => set({ [key]: event.currentTarget.checked })} />
      {label}
    </label>
  );
  return (
    <Group title="Settings" about="Kept in your user settings as `hermes.phone.*`, and in the editor's secret storage.">
      {checkbox("enabled", "Send questions to the phone")}
      {checkbox("sendCommand", "Include the redacted command, not just the reason")}
      <label class="setting">
        Priority
        <Select<string>
          label="Priority"
          value={options.priority}
          options={PRIORITIES}
          onChange={(priority) => set({ priority })}
        />
      </label>
      <p>
        Server: <code>{options.server}</code>, {hasToken ? "with" : "without"} an access token.
      </p>
      <div class="controls">
        <Button onClick={() => bridge.post({ type: "setUpPhone" })}>Change server, token or topic</Button>
        <Button onClick={() => bridge.post({ type: "forgetPhone" })}>Forget this phone</Button>
      </div>
    </Group>
  );
}
