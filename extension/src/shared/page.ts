// The messages between a page and the extension.

import type { Intent, Output, Query, Reply } from "../generated/core";

export type ReplyTo<Q extends Query> = Extract<Reply, { type: Q["type"] }>;

/** The outputs that a page may see. The others hold the plugin's lines and the phone's credentials. */
export type PageOutput = Extract<Output, { type: "status" | "item" | "append" | "stale" }>;

/** The profile's phone settings hold a token, so no page can ask for them. */
export type PageQuery = Exclude<Query, { type: "profilePhone" }>;

/** `Own` is what only this page sends. */
export type FromPage<Own> =
  | { readonly type: "ready" }
  | { readonly type: "intent"; readonly id: number; readonly intent: Intent }
  | { readonly type: "query"; readonly id: number; readonly query: PageQuery }
  | { readonly type: "own"; readonly message: Own };

/** `Own` is what only this page receives. An intent that was accepted has the reply `null`. */
export type ToPage<Own> =
  | { readonly type: "output"; readonly output: PageOutput }
  | { readonly type: "reply"; readonly id: number; readonly reply: Reply | null }
  | { readonly type: "own"; readonly message: Own };
