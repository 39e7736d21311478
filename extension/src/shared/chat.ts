// The chat page's own messages.

import type { Choice, UndoChoices, UndoPreview, UndoTarget } from "../generated/core";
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

export const NO_DRAFT: Draft = { text: "", context: [] };

/** The images that can be attached, by the ending of a file's name. */
export const IMAGE_TYPES: Readonly<Partial<Record<string, string>>> = {
  png: "image/png",
  jpg: "image/jpeg",
  jpeg: "image/jpeg",
  gif: "image/gif",
  webp: "image/webp",
};
export const MAX_IMAGE_MB = 5;

/** How many sent messages the Up key can bring back. */
export const RECALLED = 20;

export type FromChat =
  | { readonly type: "send"; readonly chat: string; readonly draft: Draft }
  /** The part of a chat's draft that has changed. */
  | { readonly type: "keep"; readonly chat: string; readonly draft: Partial<Draft> }
  | { readonly type: "stop" | "resume" | "delete"; readonly chat: string }
  | { readonly type: "unqueue" | "editQueued"; readonly chat: string; readonly id: number }
  /** Without an item, the chat's end. */
  | { readonly type: "show"; readonly chat: string; readonly item?: number }
  | { readonly type: "findFiles"; readonly query: string }
  | { readonly type: "openPath"; readonly path: string }
  | { readonly type: "openDiff"; readonly chat: string; readonly item: number; readonly path: string }
  /** Without `choices`, it asks only for the preview. */
  | { readonly type: "undo"; readonly target: UndoTarget; readonly choices?: UndoChoices }
  | { readonly type: "copy"; readonly text: string }
  | { readonly type: "command"; readonly command: string };

export type ToChat =
  /** `latest`: the items reach the chat's end. */
  | { readonly type: "timeline"; readonly chat: string; readonly timeline: Timeline; readonly latest: boolean }
  | { readonly type: "agent"; readonly agent: AgentState; readonly state: ChatState }
  /** The label of the editor's selection. */
  | { readonly type: "selection"; readonly label: string | undefined }
  | { readonly type: "files"; readonly query: string; readonly files: readonly FileMention[] }
  /** What was kept of a chat's message box. `sent` is oldest first. */
  | { readonly type: "kept"; readonly chat: string; readonly draft: Draft; readonly sent: readonly string[] }
  /** Adds to what a chat's message box holds. `problem` says why a message has come back. */
  | { readonly type: "draft"; readonly chat: string; readonly draft: Draft; readonly problem?: string }
  | { readonly type: "reveal"; readonly item: number }
  | { readonly type: "answer"; readonly choice: Choice }
  | { readonly type: "undoProgress"; readonly target: UndoTarget; readonly progress: UndoProgress }
  | { readonly type: "compose" | "listChats" | "undoLatest" };

export type UndoProgress =
  | { readonly type: "preview"; readonly preview: UndoPreview }
  | { readonly type: "done" }
  | { readonly type: "failed"; readonly cause: string };
