//! The core's one timer, behind every deadline.

use gloo_timers::callback::Timeout;
use hermes_gate_broker::Millis;
use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;

use crate::shell::{Shell, TIMER};

/// A timer stands still while the machine sleeps, so a long wait is cut up to meet the wall clock again.
const LONGEST_WAIT: Millis = 5_000;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = clearTimeout)]
    static CLEAR_TIMEOUT: Function;
}

/// Resumes the core with [`TIMER`] by the time `at`, in place of any earlier wish.
pub(crate) fn wake_at(shell: &Shell, at: Option<Millis>, now: Millis) -> Result<(), JsValue> {
    let lifetime = shell.lifetime();
    if let Some(cancel) = lifetime.onabort() {
        cancel.call0(&JsValue::NULL)?;
    }
    let cancel = at.map(|at| {
        let (shell, wait) = (shell.clone(), at.saturating_sub(now).min(LONGEST_WAIT) as u32);
        let timeout = Timeout::new(wait, move || shell.resume_after(&Promise::resolve(&JsValue::NULL), TIMER));
        // A core that has trapped can't drop its timeout, so cancelling is left to JavaScript.
        CLEAR_TIMEOUT.with(|clear| clear.bind1(&JsValue::NULL, &timeout.forget()).unchecked_into())
    });
    lifetime.set_onabort(cancel.as_ref());
    Ok(())
}
