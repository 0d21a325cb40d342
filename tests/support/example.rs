//! Running an example as a user does.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub struct Example(PathBuf);

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Example {
    /// Builds it, since `cargo test --test NAME` does not.
    pub fn build(name: &str) -> Self {
        let profile = if cfg!(debug_assertions) { "test" } else { "release" };
        let mut cargo = Command::new(env!("CARGO"));
        // These describe the package under test, and build scripts that watch them would run again.
        for (key, _) in std::env::vars_os().filter(|(key, _)| key.to_string_lossy().starts_with("CARGO_PKG_"))
        {
            cargo.env_remove(key);
        }
        cargo.args(["build", "--message-format=json", "--profile", profile, "--example", name]);
        let built = Run::of(cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap());
        let executable =
            built.objects().iter().rev().find_map(|it| it["executable"].as_str().map(PathBuf::from));
        Self(executable.unwrap_or_else(|| panic!("{}", built.err)))
    }

    /// With all three streams piped.
    pub fn start(&self, arguments: &[&str], environment: &[(&str, &str)]) -> Child {
        let mut command = Command::new(&self.0);
        command
            .args(arguments)
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE")
            .envs(environment.iter().copied());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// The arguments are separated by spaces.
    pub fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        let mut child = self.start(&arguments.split_whitespace().collect::<Vec<_>>(), &[]);
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        std::thread::spawn(move || stdin.write_all(&input));
        Run::finish(child)
    }
}

impl Run {
    pub fn finish(child: Child) -> Self {
        Self::of(child.wait_with_output().unwrap())
    }

    fn of(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Each line of its output as JSON.
    pub fn objects(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn assert_says(&self, status: i32, phrases: &[&str]) {
        assert_eq!(self.status, Some(status), "{self:#?}");
        let text = if status == 2 { &self.err } else { &self.out };
        phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no {phrase:?} in\n{text}"));
    }
}

/// A public test file, which is not part of the repository.
pub fn public_data(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
