// The preview of an undo: what it would do to each file, what needs a choice, and what it can't take back.

import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { UndoAction, UndoFile, UndoPreview } from "../../../extension/src/generated/core";
import { Button, Icon } from "../../shared/controls";
import { more } from "../../shared/more";
import { BriefProse } from "../../shared/prose";
import { focusComposer } from "../draft";
import { PathLink } from "../markdown";
import { applyUndo, closeUndo, type Undoing, undoing } from "./state";

const ACTIONS: Readonly<Record<UndoAction, { icon: string; name: string }>> = {
  restore: { icon: "diff-modified", name: "Restore" },
  recreate: { icon: "diff-added", name: "Bring back" },
  remove: { icon: "diff-removed", name: "Delete" },
};

export function UndoDialog(): VNode | null {
  return undoing.value ? <Dialog {...undoing.value} /> : null;
}

function Dialog(props: Undoing): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // On the dialog itself, so that the key that opened it can't also agree.
    element?.focus();
    return () => {
      element?.close();
      // The button that opened it goes once there is nothing left to undo.
      if (undoing.peek() === undefined && element?.dataset.step === "applying") focusComposer();
    };
  }, []);
  const { preview, step, verb } = props;
  return (
    <dialog ref={dialog} class="undo" data-step={step} tabIndex={-1} aria-labelledby="undo-title" onCancel={closeUndo}>
      <h2 id="undo-title">
        <BriefProse text={preview?.title ?? verb} />
      </h2>
      {preview ? (
        <Preview {...props} preview={preview} />
      ) : (
        <p class="with-icon muted" role="status">
          <Icon name="loading" spin />
          Comparing the files…
        </p>
      )}
    </dialog>
  );
}

function Preview({ preview, step, verb, problem }: Undoing & { preview: UndoPreview }): VNode {
  /** The conflicts in which the user gives up their own changes. */
  const [givenUp, setGivenUp] = useState<readonly string[]>([]);
  const conflicts = preview.files.filter(({ conflict }) => conflict !== null);
  const plain = preview.files.filter(({ conflict }) => conflict === null);
  const ids = conflicts.map(({ id }) => id);
  const [overwrite, keep] = [ids.filter((id) => givenUp.includes(id)), ids.filter((id) => !givenUp.includes(id))];
  const doesSomething = plain.length + overwrite.length + preview.more > 0;
  const choose = (id: string, givesUp: boolean): void =>
    setGivenUp(givesUp ? [...givenUp, id] : givenUp.filter((other) => other !== id));

  return (
    <>
      <div class="body stack" role="group" aria-label="What it would do" tabIndex={0}>
        {problem && (
          <p class="with-icon warning" role="alert">
            <Icon name="warning" />
            {problem}
          </p>
        )}
        {preview.lasting.length > 0 && <Lasting sentences={preview.lasting} />}
        {conflicts.map((file) => (
          <Conflict key={file.id} file={file} givesUp={givenUp.includes(file.id)} onChoice={choose} />
        ))}
        {plain.length > 0 && (
          <ul aria-label="Files">
            {plain.map(({ id, label, action }) => (
              <li key={id} class="with-icon" data-action={action}>
                <Icon name={ACTIONS[action].icon} />
                <span>
                  {ACTIONS[action].name} <code>{label}</code>
                </span>
              </li>
            ))}
          </ul>
        )}
        {preview.more > 0 && <p class="muted">And {more(preview.more, "file")}.</p>}
        {preview.files.length === 0 && <p class="muted">No file would change.</p>}
      </div>
      <div class="steps">
        <Button
          kind="primary"
          disabled={!doesSomething}
          aria-disabled={!doesSomething || step === "applying"}
          onClick={() => applyUndo({ overwrite, keep })}
        >
          {step === "applying" && <Icon name="loading" spin />}
          {verb}
        </Button>
        {step !== "applying" && <Button onClick={closeUndo}>Cancel</Button>}
      </div>
    </>
  );
}

function Lasting({ sentences }: { sentences: readonly string[] }): VNode {
  return (
    <div class="lasting">
      <h3 class="with-icon error">
        <Icon name="warning" />
        Can't be undone
      </h3>
      <ul>
        {sentences.map((sentence) => (
          <li key={sentence}>
            <BriefProse text={sentence} />
          </li>
        ))}
      </ul>
    </div>
  );
}

interface ConflictProps {
  readonly file: UndoFile;
  readonly givesUp: boolean;
  readonly onChoice: (id: string, givesUp: boolean) => void;
}

function Conflict({ file: { id, path, label, action, conflict }, givesUp, onChoice }: ConflictProps): VNode {
  const option = (value: boolean, name: string): VNode => (
    <label>
      <input type="radio" name={id} checked={givesUp === value} onChange={() => onChoice(id, value)} />
      {name}
    </label>
  );
  return (
    <div class="conflict" role="radiogroup" aria-label={`${label}: ${conflict ?? ""}`}>
      <PathLink path={path}>{label}</PathLink>
      <p class="with-icon warning">
        <Icon name="warning" />
        {conflict}
      </p>
      {option(false, "Keep it as it is")}
      {option(true, `${ACTIONS[action].name} anyway`)}
    </div>
  );
}
