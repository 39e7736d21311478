import type { VNode } from "preact";
import { Button } from "./controls";

/** Marks a cut, and says how much lies behind it. The keyboard stays nearby when the button goes. */
export function ShowMore({ count, noun, onClick }: { count: number; noun: string; onClick: () => void }): VNode {
  const show = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    currentTarget.parentElement?.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
    onClick();
  };
  return (
    <Button kind="link" icon="unfold" onClick={show}>
      Show {more(count, noun)}
    </Button>
  );
}

export function more(count: number, noun: string): string {
  return counted(count, `more ${noun}`);
}

/** "1 call", "1,200 calls". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
