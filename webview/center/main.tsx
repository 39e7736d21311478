// The Control Center: a list of sections, and the one that is open.

import "../shared/base.css";
import "./styles/widgets.css";
import "./styles/frame.css";
import "./styles/sections.css";
import "./styles/activity.css";
import { type ComponentType, render, type VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Section } from "../../extension/src/shared/center";
import { Icon } from "../shared/controls";
import { Activity } from "./activity";
import { Dashboard, DashboardFrame } from "./dashboard";
import { Permissions } from "./permissions";
import { Phone } from "./phone";
import { bridge, section } from "./state";
import { Suggestions } from "./suggestions";
import { Task } from "./task";
import { rove } from "./widgets";

const SECTIONS: Readonly<Record<Section, { name: string; icon: string; View: ComponentType }>> = {
  permissions: { name: "Permissions", icon: "shield", View: Permissions },
  suggestions: { name: "Suggestions", icon: "lightbulb", View: Suggestions },
  task: { name: "Task", icon: "target", View: Task },
  activity: { name: "Activity", icon: "history", View: Activity },
  phone: { name: "Phone", icon: "device-mobile", View: Phone },
  hermes: { name: "Hermes", icon: "dashboard", View: Dashboard },
};

function Center(): VNode | null {
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => panel.current?.scrollTo(0, 0), [section.value]);
  if (!bridge.status.value) return null;
  const open = section.value;
  const { View } = SECTIONS[open];
  return (
    <main class="center">
      <h1 class="visually-hidden">Hermes Control Center</h1>
      <div class="tabs" role="tablist" aria-label="Sections" onKeyDown={rove}>
        {Object.entries(SECTIONS).map(([id, { name, icon }]) => (
          <button
            key={id}
            id={`tab-${id}`}
            type="button"
            role="tab"
            aria-selected={id === open}
            aria-controls="panel"
            tabIndex={id === open ? 0 : -1}
            onClick={() => (section.value = id as Section)}
          >
            <Icon name={icon} />
            {name}
          </button>
        ))}
      </div>
      <div ref={panel} id="panel" class="panel" role="tabpanel" aria-labelledby={`tab-${open}`} tabIndex={0}>
        <View />
        <DashboardFrame hidden={open !== "hermes"} />
      </div>
    </main>
  );
}

bridge.start();
render(<Center />, document.getElementById("root") ?? document.body);
