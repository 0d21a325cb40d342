//! Loads the bytes as FlatZinc, and searches whatever loads for a moment.
#![no_main]
#![allow(dead_code)]

#[path = "../../../src/flatzinc/instance.rs"]
mod instance;
#[path = "../../../src/flatzinc/read/mod.rs"]
mod read;
#[path = "../../../src/flatzinc/translate/mod.rs"]
mod translate;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let text = read::normalize_text(text);
    match read::read_instance(&text).and_then(|instance| translate::translate_instance(&instance)) {
        Ok(translation) => {
            _ = translation.model.solver().unwrap().time_limit(std::time::Duration::from_millis(20)).solve()
        }
        Err(error) => assert!(error.offset <= text.len()),
    }
});
