//! Writes a WebAssembly module and its JavaScript bindings for Node.js.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, output_directory] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: generate-bindings MODULE OUTPUT_DIRECTORY".into());
    };
    Ok(wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .nodejs(true)?
        .generate(output_directory)?)
}
