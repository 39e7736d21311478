import type { Services } from "../services";

/** Registers the chat's view and its commands. */
export function registerChat(_services: Services): void {}
