// The Control Center's own messages.

import type { ExportFormat, Filter, Mode } from "../generated/core";
import type { PhoneOptions } from "./phone";

export type Section = "permissions" | "suggestions" | "task" | "activity" | "phone" | "hermes";

/** The argument of `hermes.openControlCenter`. */
export interface Destination {
  readonly section?: Section;
  /** Uncovers the phone's QR code. */
  readonly showCode?: boolean;
}

export type FromCenter =
  | { readonly type: "setMode"; readonly mode: Mode }
  | { readonly type: "revealCall"; readonly chat: string; readonly item: number }
  | { readonly type: "export"; readonly filter: Filter; readonly format: ExportFormat }
  /** `showCode` asks for the topic, which a page is otherwise never sent. */
  | { readonly type: "watchPhone"; readonly showCode: boolean }
  | { readonly type: "setPhone"; readonly options: Partial<PhoneOptions> }
  | { readonly type: "setUpPhone" | "testPhone" | "forgetPhone" | "copyTopic" }
  | { readonly type: "startDashboard" | "stopDashboard" | "dashboardLoaded" | "browseDashboard" };

export type ToCenter =
  | { readonly type: "go"; readonly to: Destination }
  | { readonly type: "chatInView"; readonly chat: string | null }
  /** The page is in sight again, and has missed what went stale meanwhile. */
  | { readonly type: "shown" }
  | { readonly type: "phone"; readonly phone: PhoneView }
  | { readonly type: "dashboard"; readonly dashboard: DashboardState };

export interface PhoneView {
  readonly options: PhoneOptions;
  readonly hasTopic: boolean;
  readonly hasToken: boolean;
  /** Only while the QR code is uncovered. */
  readonly topic: string | null;
}

export type DashboardState =
  | { readonly type: "stopped" | "starting" }
  | { readonly type: "running"; readonly url: string }
  | { readonly type: "failed"; readonly cause: string };
