//! Every example, with its standard output closed before it starts.

use std::process::{Command, Stdio};

#[test]
fn every_example_exits_quietly_when_its_output_is_closed() {
    let profile = if cfg!(debug_assertions) { "test" } else { "release" };
    let mut cargo = Command::new(env!("CARGO"));
    // Build scripts that depend on these variables would run again.
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_")) {
        cargo.env_remove(name);
    }
    cargo.args(["build", "--examples", "--message-format=json", "--profile", profile]);
    let build = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    let messages = serde_json::Deserializer::from_slice(&build.stdout).into_iter::<serde_json::Value>();
    let executables: Vec<String> =
        messages.filter_map(|message| message.unwrap()["executable"].as_str().map(String::from)).collect();
    assert!(build.status.success() && executables.len() >= 11, "{}", String::from_utf8_lossy(&build.stderr));

    for executable in executables {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        // `tile_map` writes an image.
        let mut example = Command::new(&executable);
        let output = example
            .current_dir(env!("CARGO_TARGET_TMPDIR"))
            .stdin(Stdio::null())
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &*String::from_utf8_lossy(&output.stderr)),
            (Some(0), ""),
            "{executable}"
        );
    }
}
