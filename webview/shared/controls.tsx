// Icons and buttons, drawn as VS Code draws its own.

import type { ComponentProps, VNode } from "preact";
import { paused, pauseAfter } from "./removal";

/** A codicon. It is decoration unless it has a `label`. */
export function Icon({ name, label, spin }: { name: string; label?: string; spin?: boolean }): VNode {
  const classes = `codicon codicon-${name}${spin ? " codicon-modifier-spin" : ""}`;
  return label ? (
    <span class={classes} role="img" aria-label={label} title={label} />
  ) : (
    <span class={classes} aria-hidden="true" />
  );
}

type NativeProps = Omit<ComponentProps<"button">, "class" | "icon" | "role">;

/** `removes`: the click takes the button's row away, so a double click must count once. */
type ButtonProps = NativeProps & { removes?: boolean };

function native({ removes, ...props }: ButtonProps): NativeProps {
  if (!removes) return props;
  return {
    ...props,
    "aria-disabled": paused.value,
    onClick(event) {
      if (paused.value) return;
      pauseAfter(event);
      props.onClick?.(event);
    },
  };
}

export function Button({
  kind = "secondary",
  icon,
  children,
  ...rest
}: ButtonProps & { kind?: "primary" | "secondary" | "link"; icon?: string }): VNode {
  return (
    <button type="button" class={`button ${kind}`} {...native(rest)}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ icon, label, ...rest }: ButtonProps & { icon: string; label: string }): VNode {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...native(rest)}>
      <Icon name={icon} />
    </button>
  );
}
