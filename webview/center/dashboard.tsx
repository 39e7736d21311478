// Hermes's own dashboard.

import type { VNode } from "preact";
import { Button, Icon } from "../shared/controls";
import { bridge, dashboard } from "./state";
import { Group, Problem } from "./widgets";

export function Dashboard(): VNode {
  const state = dashboard.value;
  const active = state.type === "starting" || state.type === "running";
  return (
    <Group
      title="Hermes dashboard"
      about={`${active ? "" : "Hermes's own pages for models, keys, skills, sessions and jobs. They run on loopback until you close this tab. "}Chats and jobs started there pass the gate only after \`hermes-gate install\`.`}
      aside={
        <span class="controls">
          {state.type === "running" && (
            <Button icon="link-external" onClick={() => bridge.post({ type: "browseDashboard" })}>
              Open in browser
            </Button>
          )}
          <Button
            key="toggle"
            kind={active ? "secondary" : "primary"}
            icon={active ? "debug-stop" : "play"}
            onClick={() => bridge.post({ type: active ? "stopDashboard" : "startDashboard" })}
          >
            {active ? "Stop" : "Start"}
          </Button>
        </span>
      }
    >
      {state.type === "failed" && <Problem text={state.cause} />}
      {state.type === "starting" && (
        <p class="mark" role="status">
          <Icon name="loading" spin />
          Starting…
        </p>
      )}
    </Group>
  );
}

/** It stays on the page while another section is open, so that the dashboard keeps its place. */
export function DashboardFrame({ hidden }: { hidden: boolean }): VNode | null {
  const state = dashboard.value;
  return state.type === "running" ? (
    <iframe
      key={state.url}
      class="dashboard"
      title="Hermes dashboard"
      src={state.url}
      hidden={hidden}
      onLoad={() => bridge.post({ type: "dashboardLoaded" })}
    />
  ) : null;
}
