//! Links the two programs that start once for each command at a fixed address, on GNU/Linux.
//!
//! As position-independent executables they have their tables relocated at every start, which
//! triples the start-up time and dirties 6 MB. The price is that their own code is not placed at
//! random; the heap, the stack and the system's libraries still are.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let linux = var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu"));
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|list| list.contains("crt-static"));
    if linux && !is_static {
        for program in ["xsarena", "xsarena-coord"] {
            println!("cargo::rustc-link-arg-bin={program}=-no-pie");
        }
    }
}
