//! Registers this program with MiniZinc: a solver configuration, and the library that it names.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use include_dir::{Dir, include_dir};

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/flatzinc/library");

pub fn install_solver(directory: Option<&Path>) -> Result<(), String> {
    let directory = (directory.map(Path::to_path_buf).or_else(find_solver_directory))
        .ok_or("there is no home directory: pass a directory to --install")?;
    let configuration = write_files(&directory)
        .map_err(|error| format!("cannot install in {}: {error}", directory.display()))?;
    println!("installed {}", configuration.display());
    Ok(())
}

fn find_solver_directory() -> Option<PathBuf> {
    if cfg!(windows) {
        env::var_os("APPDATA").map(|data| Path::new(&data).join("MiniZinc").join("solvers"))
    } else {
        env::home_dir().map(|home| home.join(".minizinc").join("solvers"))
    }
}

fn write_files(directory: &Path) -> io::Result<PathBuf> {
    // Each version has its own library, so that no file of an older one is left to redefine a predicate.
    let library_name = concat!("arcwise-library-", env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(directory.join(library_name))?;
    LIBRARY.extract(directory.join(library_name))?;
    let configuration = serde_json::json!({
        "id": "org.arcwise.arcwise",
        "name": "arcwise",
        "description": "A finite-domain solver with clause learning and large neighbourhood search",
        "version": env!("CARGO_PKG_VERSION"),
        "mznlib": library_name,
        "executable": serde_json::to_value(env::current_exe()?)?,
        "tags": ["cp", "lcg", "int"],
        "stdFlags": ["-a", "-n", "-i", "-f", "-s", "-v", "-p", "-r", "-t"],
        "supportsFzn": true,
        "needsSolns2Out": true,
    });
    let path = directory.join("arcwise.msc");
    fs::write(&path, format!("{configuration:#}\n")).map(|()| path)
}
