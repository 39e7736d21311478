// The pieces that the sections are made of.

import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";
import type { Verdict } from "../../extension/src/generated/core";
import { Icon } from "../shared/controls";
import { Prose } from "../shared/prose";

interface GroupProps {
  title: string;
  about?: string;
  /** Controls beside the title. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Group({ title, about, aside, children }: GroupProps): VNode {
  const id = useId();
  return (
    <section class="group" aria-labelledby={id}>
      <div class="group-head">
        <h2 id={id} tabIndex={-1}>
          {title}
        </h2>
        {aside}
      </div>
      {about && (
        <p class="muted">
          <Prose text={about} />
        </p>
      )}
      {children}
    </section>
  );
}

/** For a control that removes itself: keeps the keyboard in its group. */
export function focusGroup(control: EventTarget | null): void {
  if (control instanceof Element) control.closest(".group")?.querySelector("h2")?.focus();
}

export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <p class="empty muted">{children}</p>;
}

export function Problem({ text }: { text: string | undefined }): VNode | null {
  return text === undefined ? null : (
    <p class="problem" role="alert">
      <Icon name="error" />
      <Prose text={text} />
    </p>
  );
}

export const VERDICT_ICONS: Readonly<Record<Verdict, string>> = {
  allow: "pass",
  ask: "question",
  block: "circle-slash",
};

/** A word in a verdict's colour and shape. */
export function Mark({ verdict, children }: { verdict: Verdict; children: ComponentChildren }): VNode {
  return (
    <span class={`mark ${verdict}`}>
      <Icon name={VERDICT_ICONS[verdict]} />
      {children}
    </span>
  );
}

interface SelectProps<T extends string> {
  label: string;
  value: T;
  /** The name of each value. */
  options: Readonly<Record<T, string>>;
  onChange: (value: T) => void;
}

export function Select<T extends string>({ label, value, options, onChange }: SelectProps<T>): VNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
      {Object.entries<string>(options).map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** For the `onKeyDown` of a row or column of buttons: moves the focus among them, and presses none. */
export function rove(event: KeyboardEvent): void {
  const buttons = [...(event.currentTarget as Element).querySelectorAll("button")];
  const at = buttons.indexOf(event.target as HTMLButtonElement);
  const targets = { ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1, Home: 0, End: -1 };
  if (!(event.key in targets)) return;
  event.preventDefault();
  buttons.at(targets[event.key as keyof typeof targets] % buttons.length)?.focus();
}
