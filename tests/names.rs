//! Only `src/mex` and the code for MAT files spell MATLAB's names. The core's messages use its own, and each of those is one that it declares.

#[allow(dead_code)]
#[path = "common/source.rs"]
mod source;

use std::collections::BTreeSet;
use std::fs::read_to_string;

use tui::call::{NAMES, field_names};

/// The members of results, and the options that a front end keeps to itself.
const MEMBERS: [&str; 9] =
    ["ny", "position", "frame", "time", "strength", "envelope", "rf_data", "loader", "overwrite"];

/// Each file of the core, less its tests.
fn core() -> Vec<(String, String)> {
    let files = source::files("src").into_iter().filter(|file| !file.starts_with("src/mex"));
    let code = |file: &std::path::Path| read_to_string(file).unwrap().split("#[cfg(test)]").next().unwrap().into();
    files.map(|file| (file.display().to_string(), code(&file))).collect()
}

/// The text of each string in some code.
fn strings(code: &str) -> Vec<String> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    String::from_iter(lines).split('"').skip(1).step_by(2).map(String::from).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

#[test]
fn the_core_spells_no_name_of_matlabs() {
    let gateways =
        ["Setup", "RfData", "Dir", "TUI_Main", "Perio_ZEnd", "Endo_ZEnd", "gpuArray", "gpuDevice", "permute"];
    // A name of one word, such as Window, may also begin a sentence.
    let is_compound = |name: &&str| name[1..].contains(char::is_uppercase);
    let names: BTreeSet<&str> = field_names().chain(NAMES).filter(is_compound).collect();
    assert!(names.len() > 50);
    let of_mat_files = ["mat_names", "loose", "plain", "results", "scanner", "trial"].map(|name| format!("/{name}.rs"));
    let reads_mat = |file: &str| file.starts_with("src/api") && of_mat_files.iter().any(|own| file.ends_with(own));
    for (file, code) in core().into_iter().filter(|(file, _)| !reads_mat(file)) {
        assert_eq!(words(&code).find(|word| gateways.contains(word) || word.starts_with("Lense")), None, "{file}");
        for text in strings(&code) {
            assert_eq!(words(&text).find(|word| names.contains(word)), None, "{file}");
        }
    }
}

#[test]
fn each_name_in_a_message_is_declared() {
    let tables = ["api/setting.rs", "api/commands.rs", "api/read/mod.rs", "mex/message.rs"];
    let read = |file| strings(&read_to_string(format!("src/{file}")).unwrap());
    let declared: BTreeSet<String> = tables.into_iter().flat_map(read).chain(MEMBERS.map(String::from)).collect();
    let mut count = 0;
    for (file, code) in
        core().into_iter().filter(|(file, _)| !file.ends_with("error.rs") && !file.ends_with("message.rs"))
    {
        for text in strings(&code) {
            assert!(text.matches('`').count().is_multiple_of(2), "{file}: {text}");
            for name in text.split('`').skip(1).step_by(2).map(|name| name.trim_start_matches(['.', '+'])) {
                let head = words(name).next().unwrap();
                let is_known = declared.contains(head) || declared.contains(name);
                assert!(name.starts_with(['{', ':', '=', '@']) || is_known, "{file} names `{name}`");
                count += 1;
            }
        }
    }
    assert!(count > 300);
}
