//! Runs wasm-bindgen as a library, so that the lock file pins its version.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder, profile] = args.as_slice() else {
        bail!("usage: xtask <module.wasm> <output folder> <dev|release>");
    };
    let release = profile == "release";
    Bindgen::new()
        .input_path(module)
        .out_name("core")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        // An instance that has trapped is unusable; `__wbg_reset_state()` puts a fresh one in its place.
        .reset_state_function(true)
        .remove_name_section(release)
        .remove_producers_section(release)
        .generate(folder)
}
