//! Input past the limits is unknown, and takes neither much stack nor much work.

use hermes_gate_action::paths::MemoryDisk;
use hermes_gate_action::shell::limits;

use crate::{World, is_unknown};

/// As much as WebAssembly has by default. An unoptimised build needs several times more.
const STACK: usize = if cfg!(debug_assertions) { 8 << 20 } else { 1 << 20 };

fn unknown_on_small_stack(command: String) -> bool {
    let judge = move || is_unknown(&World::new(MemoryDisk::default()).run(&command));
    std::thread::Builder::new().stack_size(STACK).spawn(judge).unwrap().join().unwrap()
}

#[test]
fn deep_nesting_is_unknown() {
    for (open, close) in [
        ("echo $(", ")"),
        ("echo \"$(", ")\""),
        ("cat <(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("if a; then ", "; fi"),
        ("while a; do ", "; done"),
        ("case a in a) ", ";; esac"),
        ("f() { ", "; }; f"),
        ("echo ${a:-", "}"),
        ("echo \"${a:-'}'", "}\""),
        ("echo ${a[", "]}"),
        ("echo $((", "))"),
        ("[[ ( ", " ) ]]"),
        ("a=(", ")"),
        ("echo {a,", "}"),
        ("eval ", ""),
        ("env ", ""),
        ("command ", ""),
        ("time ", ""),
        ("coproc ", ""),
        ("f() ", ""),
        ("function f ", ""),
        ("xargs ", ""),
    ] {
        for depth in [100, 5000] {
            assert!(
                unknown_on_small_stack(format!("{}ls{}", open.repeat(depth), close.repeat(depth))),
                "{depth} of {open}"
            );
        }
    }
}

#[test]
fn size_and_expansion_are_bounded() {
    for command in [
        format!("echo {}", "a".repeat(10 << 20)),
        format!("echo {}", "{a,b}".repeat(60)),
        "echo {1..999999999}".into(),
        format!("a=x; {} echo $a", "a=$a$a; ".repeat(60)),
        format!("a=(x); {}", "a=(\"${a[@]}\" \"${a[@]}\"); ".repeat(60)),
        format!("{}ls{}", "for a in 1 2 3 4 5 6 7 8 9; do ".repeat(7), "; done".repeat(7)),
        "f() { f; f; }; f".into(),
        "ls && ".repeat(50_000) + "ls",
        "ls | ".repeat(50_000) + "ls",
        "ls;".repeat(100_000),
        format!("rm {}", "a ".repeat(200_000)),
        format!("echo $(( {}1 ))", "1+".repeat(100_000)),
        format!("echo $(( {}1 )) $x", "- ".repeat(500)) + &"$(".repeat(9),
        format!("{}ls", "! ".repeat(100_000)),
        format!("a[{}1]=1", "1+".repeat(100_000)),
        format!("[[ {}a ]]", "a && ".repeat(50_000)),
        format!("python -c 'open({}1{})'", "(".repeat(100_000), ")".repeat(100_000)),
        format!("python -c 'a=b;b=a;{}'", "open(a);".repeat(50_000)),
        "printf 'A=$(A)$(A)\\nall:\\n\\t$(A)\\n' > Makefile; make".into(),
    ] {
        assert!(unknown_on_small_stack(command.clone()), "{command:.30}");
    }
}

#[test]
fn large_commands_within_the_limits_are_followed() {
    let line = "const text = `${a} $(b) ${c({ d })}` && x || y; // it's\n";
    for command in [
        format!("cat > a.js <<'E'\n{}E", line.repeat(limits::SIZE / line.len() - 1)),
        "touch a && ".repeat(500) + "ls",
        format!("rm {}", (0..1000).map(|number| format!("a{number} ")).collect::<String>()),
        format!("{}ls{}", "echo $(".repeat(8), ")".repeat(8)),
        "touch a{1..500}".into(),
    ] {
        assert!(!unknown_on_small_stack(command.clone()), "{command:.30}");
    }
}
