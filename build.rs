//! Sets `cfg(unoptimized)` at optimisation level 0, which `cfg(debug_assertions)` cannot tell, and copies the
//! README and the manual with links that work in rustdoc.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimized)");
    if env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimized");
        // `cargo doc` uses this level. At the others, an edit to a page would cause a long rebuild for nothing.
        println!("cargo::rerun-if-changed=README.md\ncargo::rerun-if-changed=docs");
    }
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // A vendored copy may have no manual, and only rustdoc needs one.
    let pages = fs::read_dir("docs").into_iter().flatten().map(|entry| entry.map(|entry| entry.path()));
    for page in pages.chain([Ok("README.md".into())]) {
        let page = page?;
        if let Some(name) = page.file_name().filter(|_| page.extension().is_some_and(|it| it == "md")) {
            fs::write(output_directory.join(name), convert_page(&page)?)?;
        }
    }
    Ok(())
}

/// Converts each inline link to a relative path.
fn convert_page(page: &Path) -> io::Result<String> {
    let (text, mut output) = (fs::read_to_string(page)?, String::new());
    let mut rest = text.as_str();
    while let Some((before, after)) = rest.split_once("](") {
        let (target, remainder) = after.split_once(')').unwrap_or((after, ""));
        let is_relative_path = target.contains(|it: char| it.is_alphabetic())
            && target.chars().all(|it| it.is_ascii_alphanumeric() || "-_./#".contains(it))
            && (target.contains('.') || target.starts_with("LICENSE"));
        match before.rsplit_once('[').filter(|_| is_relative_path) {
            Some((prefix, label)) => output.extend([prefix, &convert_link(page, label, target)?]),
            None => output.push_str(&rest[..rest.len() - remainder.len()]),
        }
        rest = remainder;
    }
    Ok(output + rest)
}

/// A page of the manual becomes its module, an image is embedded, and any other file is named.
fn convert_link(page: &Path, label: &str, target: &str) -> io::Result<String> {
    let (file, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
    let path = page.with_file_name(file);
    let module = path.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
    Ok(match path.extension().and_then(|extension| extension.to_str()) {
        Some("md") if path.parent() == Some(Path::new("docs")) => {
            format!("[{label}](crate::manual::{module}{fragment})")
        }
        Some("svg") => format!("[{label}](data:image/svg+xml,{})", encode_for_url(&fs::read(path)?)),
        _ => format!("{label} (`{}`)", file.trim_start_matches("../")),
    })
}

fn encode_for_url(bytes: &[u8]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        let is_plain = byte.is_ascii_alphanumeric() || b".-=/".contains(&byte);
        _ = if is_plain { text.write_char(byte.into()) } else { write!(text, "%{byte:02X}") };
    }
    text
}
