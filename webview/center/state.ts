// What the page knows beyond the core's replies.

import { effect, signal } from "@preact/signals";
import type { DashboardState, FromCenter, PhoneView, Section, ToCenter } from "../../extension/src/shared/center";
import { connect } from "../shared/bridge";

export const bridge = connect<FromCenter, ToCenter, { section: Section }>();

export const section = signal<Section>(bridge.saved()?.section ?? "permissions");
/** The chat whose grants and task are shown. It follows the chat in view. */
export const chat = signal<string | null>(null);
export const chatInView = signal<string | null>(null);
export const phone = signal<PhoneView>();
export const showCode = signal(false);
export const dashboard = signal<DashboardState>({ type: "stopped" });

effect(() => {
  bridge.save({ section: section.value });
  if (section.value !== "phone") showCode.value = false;
});

bridge.onMessage((message) => {
  switch (message.type) {
    case "go":
      section.value = message.to.section ?? section.value;
      showCode.value = message.to.showCode ?? false;
      break;
    case "chatInView":
      chat.value = chatInView.value = message.chat;
      break;
    case "phone":
      phone.value = message.phone;
      break;
    case "dashboard":
      dashboard.value = message.dashboard;
      break;
    case "shown":
  }
});
