// Generated from the Rust types by crates/broker/tests/typescript.rs.

export type ActivityRow = { chat: string, item: number, at: number, tool: string, subject: string, class: Class, 
/**
 * `ask` wherever a card was shown.
 */
verdict: Verdict, reason: string, rule: string, allowed: boolean, 
/**
 * `null` while the card waits.
 */
by: Answerer | null, };

export type Answerer = "user" | "phone" | "rule" | "timeout" | "stop" | "expired" | "fault";

export type Body = { "type": "user", text: string, attachments: Array<string>, } | { "type": "agent", text: string, } | { "type": "thought", text: string, } | { "type": "plan", steps: Array<PlanStep>, } | { "type": "notice", level: Level, text: string, } | { "type": "task", lines: Array<TaskLine>, } | { "type": "call", call: CallView, } | { "type": "changes" } & Changes | { "type": "undone" } & Undone;

/**
 * One bar of the chart.
 */
export type Bucket = { from: number, to: number, allowed: number, asked: number, blocked: number, };

export type CallKind = "read" | "search" | "edit" | "command" | "code" | "web" | "agent" | "tool";

/**
 * A tool call: a card if somebody was asked, otherwise a compact line.
 */
export type CallView = { tool: string, kind: CallKind, 
/**
 * "Run a command", "Edit a file".
 */
title: string, 
/**
 * The command, path, URL or tool name.
 */
subject: string, 
/**
 * The arguments that neither the subject nor a diff shows.
 */
params: Array<Param>, diffs: Array<Diff>, parts: Array<PartView>, class: Class, 
/**
 * The gate's own verdict, before anybody answered.
 */
verdict: Verdict, reason: string, rule: string, 
/**
 * The item of the `delegate_task` or `execute_code` call that this one comes from.
 */
parent: number | null, 
/**
 * The task line that blocks it, which the user can lift.
 */
prohibition: number | null, 
/**
 * Present exactly while the call waits for an answer.
 */
card: Card | null, outcome: Outcome | null, progress: Progress, 
/**
 * Of a command that has ended.
 */
exitCode: number | null, 
/**
 * What the tool returned, with any cut marked.
 */
result: string | null, 
/**
 * What it has changed. It comes a moment after the call has ended.
 */
changes?: Changes, 
/**
 * Set for a command, and for a question that its process has raised.
 */
sandbox?: SandboxMark, };

export type Card = { deadline: number, 
/**
 * Rises when what the card shows changes. An allow for an older revision does nothing.
 */
revision: number, choices: Array<Choice>, 
/**
 * What "Allow for session" would cover, in words.
 */
grant: Array<string>, 
/**
 * What "Always deny" would cover, in words.
 */
denial: Array<string>, 
/**
 * News since it appeared, such as that a file has changed.
 */
remarks: Array<string>, 
/**
 * Whether it destroys something that undo can't bring back.
 */
irreversible: boolean, 
/**
 * Absent until the phone is rung.
 */
phone: Delivery | null, };

export type ChangeKind = "added" | "modified" | "deleted";

export type ChangedFile = { 
/**
 * Absolute.
 */
path: Redacted, 
/**
 * From the workspace's root, where it lies inside.
 */
label: Redacted, kind: ChangeKind, folder: boolean, added: number, removed: number, undone: boolean, 
/**
 * Whether there is a copy of what it was.
 */
kept: boolean, 
/**
 * As in a `Diff`. Only the lists of stored format 1 have them.
 */
hunks?: Redacted, };

/**
 * What a call or a turn has changed.
 */
export type Changes = { files: Array<ChangedFile>, 
/**
 * How many files are not listed.
 */
more: number, 
/**
 * Whether git's refs or index have changed.
 */
git: boolean, 
/**
 * Whether any of it can still be taken back.
 */
undoable: boolean, };

export type ChatSummary = { id: string, title: string, updated: number, };

export type Choice = "allowOnce" | "allowSession" | "rejectOnce" | "alwaysDeny";

/**
 * The risk classes of the configuration and the audit log, mildest first.
 */
export type Class = "READ" | "LOCAL_WRITE" | "EXECUTION" | "UNKNOWN" | "EXTERNAL_WRITE" | "COMMUNICATION" | "DELETE" | "PERMISSION_CHANGE" | "FINANCIAL";

export type ConfigValue = { key: string, 
/**
 * As YAML; a secret is masked.
 */
value: string, 
/**
 * "default", a file's path or a variable's name.
 */
origin: string, };

export type Confirmation = { id: string, title: string, detail: string, 
/**
 * The label of the button that agrees.
 */
agree: string, };

/**
 * Which of the agent's calls pass the gate.
 */
export type Coverage = "none" | "partial" | "full";

/**
 * How it stands with a card's notification.
 */
export type Delivery = { "state": "sent" } | { "state": "retrying", cause: Redacted, } | { "state": "failed", cause: Redacted, };

export type Diff = { 
/**
 * Absolute.
 */
path: string, 
/**
 * From the workspace's root, where it lies inside.
 */
label: string, 
/**
 * Unified hunks without a file header: each line starts with `@@`, `+`, `-`, a space, or `\` for a remark.
 */
hunks: string, added: number, removed: number, };

export type ExportFormat = "jsonl" | "csv";

export type Filter = { search: string, verdict: Verdict | null, 
/**
 * Whether the call ran. One that still waits passes neither value.
 */
allowed?: boolean | null, by: Answerer | null, chat: string | null, since: number | null, };

export type Host = "editor" | "terminal";

/**
 * What the host reports about a request: its status, each line of its body as it comes, then the end or a failure.
 */
export type HttpEvent = { "type": "status", code: number, } | { "type": "line", text: string, } | { "type": "end" } | { "type": "failed", cause: string, };

/**
 * A request for the host to send. Redirects are never followed.
 */
export type HttpRequest = { method: string, url: string, headers: Array<[string, string]>, body: string | null, };

export type Input = { "type": "tick" } | { "type": "http", id: string, event: HttpEvent, } | { "type": "shutdown" } | { "type": "recover", memento: string, input: Input | null, } | { "type": "settings", mode: Layered, agentPath: Layered, 
/**
 * Changes when another repository takes the workspace's path. What was confirmed there then no longer holds.
 */
checkout: string | null, } | { "type": "roots", roots: Array<string>, } | { "type": "focus", focused: boolean, } | { "type": "refresh" } | { "type": "phone", settings: PhoneSettings | null, } | { "type": "testPhone" } | { "type": "dashboard", ports: Array<number>, } | { "type": "agentStarted", nonce: string | null, } | { "type": "agentLost", cause: string, } | { "type": "plugin", line: string, } | { "type": "permission", id: number, request: unknown, } | { "type": "attach", chat: string, session: string, } | { "type": "prompt", chat: string, text: string, attachments: Array<string>, } | { "type": "queued", chat: string, text: string, } | { "type": "unqueued", chat: string, text: string, } | { "type": "stream", chat: string, thought: boolean, text: string, } | { "type": "toolCall", chat: string, title: string, } | { "type": "plan", chat: string, steps: Array<PlanStep>, } | { "type": "notice", chat: string, level: Level, text: string, } | { "type": "title", chat: string, title: string, } | { "type": "stop", chat: string, } | { "type": "turnEnded", chat: string, } | { "type": "undo", id: number, target: UndoTarget, ask: UndoAsk, } | { "type": "saved", path: string, } | { "type": "copier", id: number, reply: string | null, } | { "type": "intent", intent: Intent, };

/**
 * What the user can do on a page.
 */
export type Intent = { "type": "answer", chat: string, item: number, revision: number, choice: Choice, exact: boolean, note: string | null, } | { "type": "confirm", id: string, agreed: boolean, } | { "type": "useOwnMode" } | { "type": "repair" } | { "type": "removeTaskLine", chat: string, line: number, } | { "type": "renameChat", chat: string, title: string, } | { "type": "deleteChat", chat: string, } | { "type": "revoke", chat: string, rule: string, } | { "type": "keepRule", chat: string, rule: string, verdict: Verdict, reach: SavedFor, } | { "type": "saveRule", text: string, verdict: Verdict, reach: SavedFor, replaces: string | null, } | { "type": "changeRule", rule: string, verdict: Verdict, reach: SavedFor, } | { "type": "confirmRules", digest: string, agreed: boolean, } | { "type": "deleteRule", rule: string, } | { "type": "liftSandbox", chat: string, key: string, };

/**
 * One entry of a chat. Its texts are of the type `T`, which in a journal is `Redacted`.
 */
export type Item = { 
/**
 * Rises through the chat.
 */
id: number, at: number, body: Body, };

/**
 * Who has the say on a rule or a verdict.
 */
export type Layer = "organisation" | "repository" | "job" | "user" | "chat" | "gate";

/**
 * One editor setting, as the user and the workspace have it.
 */
export type Layered = { user: unknown, workspace: unknown, };

export type Level = "info" | "warning" | "error";

export type LineKind = "permit" | "suspended" | "prohibition" | "caution";

/**
 * What is authorised without a question, tightest first.
 */
export type Mode = "denyAll" | "manual" | "task" | "autoApprove" | "yolo";

/**
 * How a call was settled.
 */
export type Outcome = { allowed: boolean, by: Answerer, at: number, choice: Choice | null, 
/**
 * The user's note to the agent.
 */
note: string | null, };

export type Output = { "type": "plugin", line: string, } | { "type": "permission", id: number, option: string | null, } | { "type": "deliver", chat: string, } | { "type": "busy", chat: string, } | { "type": "holdQueue", chat: string, } | { "type": "stopAgent", cause: string, } | { "type": "wakeAt", at: number | null, } | { "type": "http", id: string, request: HttpRequest, } | { "type": "abort", id: string, } | { "type": "copier", id: number, request: string, } | { "type": "undo", id: number, answer: UndoAnswer, } | { "type": "memento", text: string, } | { "type": "log", line: string, } | { "type": "status", status: Status, } | { "type": "item", chat: string, item: Item, } | { "type": "append", chat: string, item: number, text: string, } | { "type": "stale", what: Section, } | { "type": "refused", message: string, };

export type Param = { name: string, value: string, };

export type PartView = { text: string, 
/**
 * What it does, in plain words.
 */
summary: string, 
/**
 * Whether it raised the question, or the block.
 */
raised: boolean, };

/**
 * It holds secrets, so it can't be printed.
 */
export type PhoneSettings = { server: string, topic: string, token: string | null, priority: string, sendCommand: boolean, };

export type PhoneStatus = { "state": "off" } | { "state": "ready" } | { "state": "testing" } | { "state": "tested", choice: Choice, } | { "state": "failed", cause: string, };

export type PlanStep = { text: string, 
/**
 * ACP's `pending`, `in_progress` or `completed`.
 */
status: string, };

/**
 * One file's share of what is in force.
 */
export type PolicyView = { layer: Layer, path: string, rules: Array<RuleView>, protectedPaths: Array<string>, 
/**
 * A repository's allow rules, which count only while they are confirmed.
 */
proposed: Array<RuleView>, confirmed: boolean, 
/**
 * Names this very content, for [`crate::Intent::ConfirmRules`].
 */
digest: string, };

export type Preview = { 
/**
 * One or two sentences.
 */
covers: string, 
/**
 * A call that the rule matches, and one that it doesn't. The matcher itself has tried both.
 */
matches: string | null, misses: string | null, };

export type Progress = "waiting" | "refused" | "running" | "done" | "failed" | "stopped" | "unreported";

/**
 * Each is answered by the [`Reply`] of the same name, or by [`Reply::Later`] or [`Reply::Error`].
 */
export type Query = { "type": "status" } | { "type": "chats", search: string, } | { "type": "timeline", chat: string, before: number | null, limit: number, } | { "type": "sides", chat: string, item: number, path: string, } | { "type": "rules", chat: string | null, } | { "type": "previewRule", text: string, verdict: Verdict, reach: SavedFor, } | { "type": "try", chat: string | null, command: string, } | { "type": "task", chat: string | null, } | { "type": "suggestions" } | { "type": "activity", filter: Filter, offset: number, limit: number, } | { "type": "export", filter: Filter, format: ExportFormat, from?: number, } | { "type": "topic", server: string, topic: string | null, } | { "type": "profilePhone" };

/**
 * Text with no secret in it. It is made by redaction, from the program's own words, or of other such texts.
 *
 * Text that derives from a call goes through [`Secrets::scrub`](super::Secrets::scrub), which also knows that call's
 * secrets out of their context.
 */
export type Redacted = string;

export type Reply = { "type": "status", status: Status, } | { "type": "chats", chats: Array<ChatSummary>, } | { "type": "timeline", items: Array<Item>, more: boolean, session: string | null, elsewhere: boolean, } | { "type": "sides", before: string, after: string, } | { "type": "rules" } & RulesView | { "type": "previewRule", preview: Preview | null, refusal: string | null, } | { "type": "try", call: CallView, folder: string, } | { "type": "task", lines: Array<TaskLine>, config: Array<ConfigValue>, } | { "type": "suggestions", suggestions: Array<Suggestion>, } | { "type": "activity", rows: Array<ActivityRow>, total: number, chart: Array<Bucket>, } | { "type": "export", text: string, next: number | null, } | { "type": "topic", topic: string, qr: Array<Array<boolean>>, } | { "type": "profilePhone", server: string | null, topic: string | null, token: string | null, priority: string, sendCommand: boolean, } | { "type": "later" } | { "type": "error", message: string, };

export type RuleView = { id: string, verdict: Verdict, 
/**
 * What it covers, in words.
 */
scope: string, 
/**
 * The text to edit, where the rule can be typed.
 */
source: string | null, layer: Layer, 
/**
 * Where it is kept, in words.
 */
origin: string, 
/**
 * `null` unless it is a saved rule.
 */
reach: SavedFor | null, };

/**
 * All that is in force.
 */
export type RulesView = { 
/**
 * What the organisation requires besides its rules, each as a sentence.
 */
requirements: Array<string>, 
/**
 * The files that say anything, the organisation's first.
 */
files: Array<PolicyView>, saved: Array<RuleView>, session: Array<RuleView>, };

/**
 * How a command stands to the sandbox, where there is one.
 */
export type SandboxMark = { "state": "confined", key: string | null, } | { "state": "lifted" };

/**
 * Whether the agent's commands run in the sandbox.
 */
export type SandboxStatus = { "state": "unknown" } | { "state": "confined" } | { "state": "notConfined", why: string, };

/**
 * Where a rule is saved.
 */
export type SavedFor = "workspace" | "everywhere" | "repository";

/**
 * A part of what the pages show.
 */
export type Section = "chats" | "rules" | "task" | "activity" | "timeline";

/**
 * What a gate needs to start.
 */
export type Setup = { host: Host, 
/**
 * The workspace's folders.
 */
roots: Array<string>, home: string, temp: Array<string>, 
/**
 * The profile's folder, until the plugin names it.
 */
hermesHome: string, 
/**
 * `AGENTSFENCE_*` and `OPENROUTER_API_KEY`.
 */
env: { [key in string]: string }, 
/**
 * The folder that holds the chats and rules of all workspaces.
 */
storage: string, 
/**
 * What names this workspace, the same in every window and after folders are added.
 */
workspace: string, 
/**
 * The gate's own code.
 */
ownPaths: Array<string>, 
/**
 * The host's process id.
 */
process: number, 
/**
 * Whether the host serves [`Output::Copier`].
 */
undo: boolean, };

/**
 * The state of the gate as a whole.
 */
export type Status = { 
/**
 * The mode in force.
 */
mode: Mode, 
/**
 * The modes that the organisation has ruled out.
 */
forbiddenModes: Array<Mode>, 
/**
 * The one of the user's own settings.
 */
ownMode: Mode, 
/**
 * Whether the mode in force is that of the workspace's settings.
 */
modeInWorkspace: boolean, 
/**
 * The `hermes.path` in force.
 */
agentPath: string | null, coverage: Coverage, sandbox: SandboxStatus, 
/**
 * What takes effect only once the user agrees.
 */
confirmations: Array<Confirmation>, 
/**
 * What is wrong with the settings, the configuration or the storage, each with its next step.
 */
problems: Array<string>, 
/**
 * Whether one of them is a damaged file, which [`crate::Intent::Repair`] puts right.
 */
repairable: boolean, 
/**
 * Why there is no undo, if there is none.
 */
undo: string | null, 
/**
 * The files and folders whose change should bring an [`crate::Input::Refresh`].
 */
watch: Array<string>, 
/**
 * The cards that wait, oldest first.
 */
waiting: Array<WaitingCard>, phone: PhoneStatus, };

export type Suggestion = { 
/**
 * The rule's text, for [`crate::Intent::SaveRule`].
 */
source: string, scope: string, 
/**
 * How often the user has allowed it.
 */
allowed: number, 
/**
 * How many past cards the rule would have spared.
 */
spared: number, 
/**
 * Some of those cards' subjects.
 */
examples: Array<string>, };

/**
 * A permit or a limit, as the chat shows it.
 */
export type TaskLine = { id: number, kind: LineKind, 
/**
 * "Push, but not by force".
 */
text: string, 
/**
 * The user's words that gave it.
 */
quote: string, };

export type UndoAction = "restore" | "recreate" | "remove";

export type UndoAnswer = { "type": "sides", before: string, after: string, } | { "type": "preview", preview: UndoPreview, } | { "type": "done", overruled: Array<string>, } | { "type": "failed", message: string, };

/**
 * `unsaved` are the files with unsaved edits in an editor.
 */
export type UndoAsk = { "type": "sides" } | { "type": "preview", unsaved: Array<string>, } | { "type": "apply", unsaved: Array<string>, choices: UndoChoices, };

/**
 * The files in conflict, by id.
 */
export type UndoChoices = { overwrite: Array<string>, keep: Array<string>, };

export type UndoFile = { id: string, path: string, label: string, action: UndoAction, 
/**
 * Why it needs a choice.
 */
conflict: string | null, };

export type UndoPreview = { title: string, files: Array<UndoFile>, more: number, 
/**
 * What can't be undone, each as a sentence.
 */
lasting: Array<string>, };

/**
 * The item says what is meant: a call, a turn's list of changes, all since a message, or an undo, which is redone.
 */
export type UndoTarget = { chat: string, item: number, 
/**
 * Narrows it to one file.
 */
path?: string, };

/**
 * An undo, as an item of its chat.
 */
export type Undone = { title: Redacted, 
/**
 * Their labels.
 */
files: Array<Redacted>, more: number, redone: boolean, 
/**
 * The undo's own step in the store.
 */
step: string, };

/**
 * Mildest first, so that the strictest is the maximum.
 */
export type Verdict = "allow" | "ask" | "block";

export type WaitingCard = { chat: string, item: number, revision: number, title: string, subject: Redacted, choices: Array<Choice>, };
