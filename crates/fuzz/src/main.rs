//! Feeds arbitrary input to the gate's readers. `npm run fuzz` builds it with libFuzzer.
//!
//! Each reader has a file in `seeds`, whose entries are parted by a line `====`. A find goes there too, and a test
//! gives each entry to its reader. No call is ever run.
#![cfg_attr(fuzzing, no_main)]

mod project;
mod rules;
#[cfg(target_os = "linux")]
mod sandbox;
mod statements;
mod tasks;
mod undo;

/// Panics where the gate does, or where a promise about that input fails.
type Reader = fn(&[u8]);

const READERS: &[(&str, Reader)] = &[
    ("rules", rules::read),
    ("statements", statements::read),
    ("tasks", tasks::read),
    ("undo", undo::read),
    #[cfg(target_os = "linux")]
    ("supervisor", sandbox::read_job),
    #[cfg(target_os = "linux")]
    ("proxy", sandbox::read_connection),
];

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    static CHOSEN: std::sync::LazyLock<Reader> = std::sync::LazyLock::new(|| {
        let name = std::env::var("HERMES_GATE_READER").unwrap();
        READERS.iter().find(|(known, _)| *known == name).unwrap().1
    });
    CHOSEN(input);
});

/// Gives each reader its seeds.
#[cfg(not(fuzzing))]
#[cfg_attr(test, test)]
fn main() {
    for (name, reader) in READERS {
        let seeds = std::fs::read_to_string(format!("{}/seeds/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
        seeds.split("\n====\n").for_each(|seed| reader(seed.as_bytes()));
    }
}
