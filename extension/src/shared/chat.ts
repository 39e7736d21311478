// The chat page's own messages.

import type { Choice } from "../generated/core";
import type { AgentState, Attachment, ChatState } from "./agent";
import type { ReplyTo } from "./page";

export type Timeline = ReplyTo<{ type: "timeline"; chat: string; before: null; limit: number }>;

/** A file that goes with a message. It is read when the message is sent. */
export interface FileMention {
  readonly type: "file";
  readonly label: string;
  readonly uri: string;
}

export interface Draft {
  readonly text: string;
  readonly context: readonly (Attachment | FileMention)[];
}

export type FromChat =
  | { readonly type: "send"; readonly draft: Draft }
  | { readonly type: "stop" | "resume" | "delete"; readonly chat: string }
  | { readonly type: "unqueue"; readonly chat: string; readonly index: number }
  /** Without an item, the chat's end. */
  | { readonly type: "show"; readonly chat: string; readonly item?: number }
  | { readonly type: "findFiles"; readonly query: string }
  | { readonly type: "openPath"; readonly path: string }
  | { readonly type: "openDiff"; readonly chat: string; readonly item: number; readonly path: string }
  | { readonly type: "copy"; readonly text: string }
  | { readonly type: "command"; readonly command: string };

export type ToChat =
  /** `latest`: the items reach the chat's end. */
  | { readonly type: "timeline"; readonly chat: string; readonly timeline: Timeline; readonly latest: boolean }
  | { readonly type: "agent"; readonly agent: AgentState; readonly state: ChatState }
  /** The label of the editor's selection. */
  | { readonly type: "selection"; readonly label: string | undefined }
  | { readonly type: "files"; readonly query: string; readonly files: readonly FileMention[] }
  /** Adds to what the message box holds. */
  | { readonly type: "draft"; readonly draft: Draft }
  | { readonly type: "reveal"; readonly item: number }
  | { readonly type: "answer"; readonly choice: Choice }
  | { readonly type: "compose" | "listChats" };
