//! The command line of `fzn-arcwise`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

const PAIRS: &str = "var 1..3: x :: output_var; var 1..3: y; constraint int_lt(x, y); solve satisfy;";
const ASCENT: &str =
    "var 1..3: x :: output_var; solve :: int_search([x], input_order, indomain_min, complete) maximize x;";

fn start_solver(flags: &str, text: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fzn-arcwise"));
    command.args(flags.split_whitespace()).arg("-");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    child
}

/// Standard output on one line, with shortened separators.
fn run_solver(flags: &str, text: &str) -> String {
    let output = start_solver(flags, text).wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout)
        .unwrap()
        .replace("----------", "-")
        .replace("==========", "=")
        .replace('\n', " ")
}

/// Has solutions at once, and an optimum that takes far too long to prove: the greatest cut of a dense graph.
fn build_hard_instance() -> String {
    let pairs = (0..90)
        .flat_map(|a| (0..a).map(move |b| (a, b)))
        .filter(|(a, b)| (a * a + 7 * b * b + a * b) % 11 < 5);
    let mut text: String = (0..90).map(|node| format!("var bool: n{node};\n")).collect();
    text.extend(pairs.clone().map(|(a, b)| format!("var bool: e{a}_{b};\n")));
    text += "var 0..9999: cut :: output_var;\n";
    text.extend(pairs.clone().map(|(a, b)| format!("constraint bool_xor(n{a}, n{b}, e{a}_{b});\n")));
    let edges: Vec<_> = pairs.map(|(a, b)| format!("e{a}_{b}")).collect();
    text + &format!(
        "constraint bool_lin_eq({:?}, [{}], cut);\nsolve maximize cut;",
        vec![1; edges.len()],
        edges.join(",")
    )
}

#[test]
fn flags_choose_which_solutions_are_printed() {
    assert_eq!(run_solver("", PAIRS), "x = 1; - ");
    assert_eq!(run_solver("-a", PAIRS), "x = 1; - x = 2; - = ");
    assert_eq!(run_solver("-a -n 1", PAIRS), "x = 1; - ");
    assert_eq!(run_solver("-n 5 -r -3", PAIRS), "x = 1; - x = 2; - = ");
    assert_eq!(run_solver("-f -p 2", ASCENT), "x = 3; - = ");
    assert_eq!(run_solver("-i", ASCENT), "x = 1; - x = 2; - x = 3; - = ");
    assert_eq!(run_solver("-n 2", ASCENT), "x = 1; - x = 2; - ");
    assert_eq!(run_solver("-a", &PAIRS.replace("1..3: y", "0..1: y")), "=====UNSATISFIABLE===== ");
}

#[test]
fn statistics_follow_the_status() {
    let output = run_solver("-s", ASCENT);
    assert!(
        output.starts_with("x = 3; - = %%%mzn-stat: ") && output.ends_with(" %%%mzn-stat-end "),
        "{output}"
    );
    assert!(output.contains("objective=3 ") && output.contains("nSolutions=1 "), "{output}");
}

#[test]
fn a_time_limit_claims_no_proof() {
    let output = run_solver("-f -t 300", &build_hard_instance());
    assert!(output == "=====UNKNOWN===== " || output.ends_with("; - "), "{output}");
}

#[cfg(unix)]
#[test]
fn a_signal_keeps_the_best_solution() {
    for signal in ["INT", "TERM"] {
        let mut child = start_solver("-f -v", &build_hard_instance());
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        log.by_ref().find(|line| line.as_ref().unwrap().contains("best Some")).unwrap().unwrap();
        assert!(
            Command::new("sh")
                .arg("-c")
                .arg(format!("kill -{signal} {}", child.id()))
                .status()
                .unwrap()
                .success()
        );
        let mut output = String::new();
        child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
        assert!(child.wait().unwrap().success());
        assert!(output.starts_with("cut = ") && output.ends_with(";\n----------\n"), "{output}");
    }
}

#[test]
fn an_error_has_its_line_and_a_failure_code() {
    let output = start_solver("", "var 1..3: x;\nvar float: y;").wait_with_output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "fzn-arcwise: -: line 2: float variables are not supported\n"
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn the_installed_configuration_names_the_program_and_its_library() {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("solver directory");
    let program = env!("CARGO_BIN_EXE_fzn-arcwise");
    assert!(Command::new(program).arg("--install").arg(&directory).output().unwrap().status.success());
    let text = std::fs::read_to_string(directory.join("arcwise.msc")).unwrap();
    let configuration: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert!(std::path::Path::new(configuration["executable"].as_str().unwrap()).is_file());
    assert!(directory.join(configuration["mznlib"].as_str().unwrap()).join("redefinitions.mzn").is_file());
}
