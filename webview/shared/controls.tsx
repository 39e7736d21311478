// Icons and buttons, drawn as VS Code draws its own.

import type { ComponentProps, VNode } from "preact";

/** A codicon. It is decoration unless it has a `label`. */
export function Icon({ name, label, spin }: { name: string; label?: string; spin?: boolean }): VNode {
  const classes = `codicon codicon-${name}${spin ? " codicon-modifier-spin" : ""}`;
  return label ? (
    <span class={classes} role="img" aria-label={label} title={label} />
  ) : (
    <span class={classes} aria-hidden="true" />
  );
}

type ButtonProps = Omit<ComponentProps<"button">, "class" | "icon" | "role">;

export function Button({
  kind = "secondary",
  icon,
  children,
  ...rest
}: ButtonProps & { kind?: "primary" | "secondary" | "link"; icon?: string }): VNode {
  return (
    <button type="button" class={`button ${kind}`} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ icon, label, ...rest }: ButtonProps & { icon: string; label: string }): VNode {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
