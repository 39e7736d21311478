// Tells when one of a changing set of files or folders has changed.

import { existsSync, type FSWatcher, watch } from "node:fs";
import { dirname, normalize, join } from "node:path";

const SETTLE_MILLIS = 100;

export class Watch {
  #paths: readonly string[] = [];
  readonly #watchers = new Map<string, FSWatcher>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly changed: () => void) {}

  set(paths: readonly string[]): void {
    const normal = paths.map((path) => normalize(path));
    if (normal.join("\0") === this.#paths.join("\0")) return;
    this.#paths = normal;
    this.#attach();
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.set([]);
  }

  /** Watches each path and its folder, or the nearest folder that exists: editors save by replacing a file. */
  #attach(): void {
    const wanted = new Set(this.#paths.flatMap((path) => [existing(path), existing(dirname(path))]));
    for (const [path, watcher] of this.#watchers) {
      if (wanted.delete(path)) continue;
      watcher.close();
      this.#watchers.delete(path);
    }
    for (const folder of wanted) {
      try {
        const watcher = watch(folder, { persistent: false }, (_, name) => {
          const touched = join(folder, name ?? "");
          if (this.#paths.some((path) => path === folder || path.startsWith(touched))) this.#settle();
        });
        this.#watchers.set(folder, watcher.on("error", this.#settle.bind(this)));
      } catch {
        // The core looks at these files before every decision anyway; only the pages would lag.
      }
    }
  }

  #settle(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#attach();
      this.changed();
    }, SETTLE_MILLIS);
  }
}

function existing(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : existing(dirname(path));
}
