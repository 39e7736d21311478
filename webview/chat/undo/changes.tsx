// What a call or a turn has changed, and the line that an undo leaves in the chat.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ChangedFile, ChangeKind, Changes, Undone } from "../../../extension/src/generated/core";
import { Button, Icon, IconButton } from "../../shared/controls";
import { counted, more, ShowMore } from "../../shared/more";
import { Prose } from "../../shared/prose";
import { DiffStat, Hunks } from "../diff";
import { Fold } from "../fold";
import { chat, posting } from "../state";
import { beginUndo } from "./state";

const FIRST_FILES = 8;
const NAMED_FILES = 3;

const KINDS: Readonly<Record<ChangeKind, { name: string; label: string }>> = {
  added: { name: "diff-added", label: "Added" },
  modified: { name: "diff-modified", label: "Changed" },
  deleted: { name: "diff-removed", label: "Deleted" },
};

/** "3 files changed", or what else has. */
export function summaryOf({ files, more, git }: Changes): string {
  const count = files.length + more;
  if (count === 0) return git ? "Git's state changed" : "No file changed";
  const folders = files.filter(({ folder }) => folder).length;
  const kinds = [count > folders && counted(count - folders, "file"), folders > 0 && counted(folders, "folder")];
  return `${kinds.filter(Boolean).join(" and ")} changed`;
}

export function isUndone({ files, git, undoable }: Changes): boolean {
  return !undoable && (git || files.some(({ undone }) => undone));
}

export function TurnChanges({ item, changes }: { item: number; changes: Changes }): VNode {
  return (
    <div class="panel changes" tabIndex={-1}>
      <div class="row">
        <h2>
          {summaryOf(changes)} {changes.more === 0 && <LineCounts files={changes.files} />}
        </h2>
        {changes.undoable && (
          <Button kind="link" icon="discard" aria-label="Undo this turn" onClick={() => beginUndo(item)}>
            Undo
          </Button>
        )}
      </div>
      <ChangedFiles item={item} changes={changes} />
    </div>
  );
}

export function ChangedFiles({ item, changes }: { item: number; changes: Changes }): VNode {
  const [whole, setWhole] = useState(false);
  const { files, git, undoable } = changes;
  const shown = whole ? files : files.slice(0, FIRST_FILES);
  return (
    <ul class="changed-files" aria-label="Changed files">
      {shown.map((file) => (
        <li key={file.path} data-change={file.kind} class={file.undone ? "undone" : undefined}>
          {file.hunks === undefined ? (
            <FileRow item={item} file={file} undoable={undoable} />
          ) : (
            <StoredDiff file={file} />
          )}
        </li>
      ))}
      {shown.length < files.length ? (
        <li>
          <ShowMore count={files.length - shown.length} noun="file" onClick={() => setWhole(true)} />
        </li>
      ) : (
        changes.more > 0 && <li class="muted">And {more(changes.more, "file")}.</li>
      )}
      {git && (
        <li class="with-icon muted">
          <Icon name="git-branch" />
          Git's branches, stash or index
        </li>
      )}
    </ul>
  );
}

function FileRow({ item, file, undoable }: { item: number; file: ChangedFile; undoable: boolean }): VNode {
  const { path, label, kind, folder, kept, undone } = file;
  const name = (
    <>
      <Icon {...KINDS[kind]} />
      <code title={label}>{folder ? `${label}/` : label}</code>
    </>
  );
  const isOnDisk = kind !== (undone ? "added" : "deleted");
  const openDiff = posting({ type: "openDiff", chat: chat.value, item, path });
  return (
    <div class="row">
      {folder || !kept ? (
        <span class="fold">{name}</span>
      ) : (
        <button type="button" class="fold" title={`Open the diff of ${label}`} onClick={openDiff}>
          {name}
          <LineCounts files={[file]} />
        </button>
      )}
      {(undone || !kept) && <span class="state muted">{undone ? "Undone" : "No copy"}</span>}
      {isOnDisk && (
        <IconButton icon="go-to-file" label={`Open ${label}`} onClick={posting({ type: "openPath", path })} />
      )}
      {undoable && kept && !undone && (
        <IconButton icon="discard" label={`Undo ${label}`} onClick={() => beginUndo(item, { path })} />
      )}
    </div>
  );
}

/** A list from before there was undo holds each diff itself. */
function StoredDiff({ file }: { file: ChangedFile }): VNode {
  return (
    <Fold summary={[<code title={file.label}>{file.label}</code>, <LineCounts files={[file]} />]}>
      <Hunks diff={{ hunks: "", ...file }} />
    </Fold>
  );
}

/** A folder, an empty file and one that isn't text have no lines to count. */
function LineCounts({ files }: { files: readonly ChangedFile[] }): VNode | null {
  return files.some(({ added, removed }) => added + removed > 0) ? <DiffStat diffs={files} /> : null;
}

export function UndoneLine({ item, undone }: { item: number; undone: Undone }): VNode {
  const { title, files, redone } = undone;
  const named = files.slice(0, NAMED_FILES);
  const others = files.length - named.length + undone.more;
  return (
    <div class="undo-line with-icon">
      <Icon name="discard" />
      <div>
        <Prose text={title} />
        <p class="muted">
          {named.join(", ")}
          {others > 0 && ` and ${more(others, "file")}`}
        </p>
      </div>
      {redone ? (
        <span class="state muted">Redone</span>
      ) : (
        <Button kind="link" icon="redo" onClick={() => beginUndo(item, { verb: "Redo" })}>
          Redo
        </Button>
      )}
    </div>
  );
}
