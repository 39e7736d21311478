//! The way back into the core, as the extension offers it (`extension/src/core/engine.ts`).

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Shell;

    /// Brings the fate of `promise` to [`crate::Gate::resume`]. Unlike a callback of our own, that can be caught
    /// when it traps, and is dropped once this core has been replaced.
    #[wasm_bindgen(method, js_name = resumeAfter)]
    pub(crate) fn resume_after(this: &Shell, promise: &Promise, ticket: Ticket);

    /// Aborted when this core is replaced. By then none of its code may run, so what listens must be plain JavaScript.
    #[wasm_bindgen(method, getter)]
    pub(crate) fn lifetime(this: &Shell) -> AbortSignal;
}

/// Names what waits for a promise: the timer, or a request.
pub(crate) type Ticket = u32;
pub(crate) const TIMER: Ticket = 0;
