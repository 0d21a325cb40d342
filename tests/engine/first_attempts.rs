//! What a new user writes first either works, or fails to compile with a message that says what to write.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use arcwise::Model;
use arcwise::constraints::{clause, sum};

#[test]
fn comparisons_are_conditions_and_booleans_add_up() -> arcwise::Result<()> {
    let mut model = Model::new();
    let ([x, y], flags) = (model.var_array(0..8i64), model.vars(3, [false, true]));
    model.add((x * y).equals(12)).only_if(y.at_least(5));
    model.add(clause([x.at_most(y), y.equals(0)]));
    model.add(sum(&flags).equals(2));
    let pairs = (0..8).flat_map(|x| (0..8).map(move |y| (x, y)));
    let pair_count = pairs.filter(|&(x, y)| (y < 5 || x * y == 12) && (x <= y || y == 0)).count();
    assert_eq!(model.clone().solver()?.count()?, (3 * pair_count).into());
    Ok(())
}

/// The latest build of the library, which cargo keeps beside the test programs.
fn find_library(directory: &Path) -> PathBuf {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_library = |name: &str| name.starts_with("libarcwise-") && name.ends_with(".rlib");
    let libraries = paths.filter(|path| is_library(&path.file_name().unwrap().to_string_lossy()));
    libraries.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap()
}

fn get_compiler_messages(statement: &str) -> String {
    let program = std::env::current_exe().unwrap();
    let directory = program.parent().unwrap();
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.args([
        "-",
        "--edition=2024",
        "-Awarnings",
        "--emit=metadata",
        "--out-dir",
        env!("CARGO_TARGET_TMPDIR"),
        "-L",
    ]);
    rustc.arg(directory).arg("--extern").arg(format!("arcwise={}", find_library(directory).display()));
    let mut child = rustc.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let prelude =
        "use arcwise::constraints::*; let mut model = arcwise::Model::new(); let xs = model.vars(3, 0..5);";
    write!(child.stdin.take().unwrap(), "fn main() {{ {prelude} {statement}; }}").unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap()
}

#[test]
fn the_compiler_says_what_to_write() {
    for (statement, advice, corrected) in [
        ("model.add(xs[0] == xs[1])", "write `x.equals(y)`", "model.add(xs[0].equals(xs[1]))"),
        (
            "model.add(sum(&xs).equals(xs.len()))",
            "write `xs.len() as i64`",
            "model.add(sum(&xs).equals(xs.len() as i64))",
        ),
        (
            "model.add(all_different(xs.iter().copied().skip(1)))",
            "collect an iterator first",
            "model.add(all_different(xs.iter().copied().skip(1).collect::<Vec<_>>()))",
        ),
        (
            "model.add(xs[0].is(1)).only_if(xs[1])",
            "write `x.is(value)`",
            "model.add(xs[0].is(1)).only_if(xs[1].is(1))",
        ),
    ] {
        let messages = get_compiler_messages(statement);
        assert!(messages.contains(advice), "{statement}: {messages}");
        assert_eq!(get_compiler_messages(corrected), "");
    }
}
