// `hermes-gate check --jsonl`, by the wasm build: a process of its own, so that a test can cap its memory.

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { machine } from "../../extension/src/core/machine";
import { Checker, initSync } from "../../extension/wasm/core";

initSync({ module: readFileSync("extension/wasm/core_bg.wasm") });
process.stdout.write(new Checker(homedir(), machine).answer(readFileSync(0)));
