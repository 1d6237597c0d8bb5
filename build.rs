//! Lists the kernels in `kernels/ptx`, which the library embeds.
//!
//! With the `python` feature: copies the samples to where maturin takes them from.
//!
//! With the `mex` feature: binds the host's own `mex.h`, and sets the flags that a MEX file is linked with.
//!
//! `TUI_MEX_INCLUDE` is the folder of `mex.h`. `TUI_MEX_LIB` is the folder of MATLAB's libmx; Octave needs none.

use std::path::PathBuf;
use std::{env, fs};

fn output(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join(name)
}

/// Writes the constants of `Ptx` that `src/backend/cuda/module.rs` includes: one for each folder of `kernels/ptx`.
fn list_kernels() {
    println!("cargo::rerun-if-changed=kernels/ptx");
    let names_in = |folder: &str| {
        let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.expect("cannot list the PTX"));
        let mut names = Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()));
        names.sort();
        names
    };
    let (mut code, mut constants) = (String::new(), Vec::new());
    for source in names_in("kernels/ptx") {
        let mut kernels = String::new();
        let files = names_in(&format!("kernels/ptx/{source}"));
        for kernel in files.iter().filter_map(|file| file.strip_suffix(".75.ptx.gz")) {
            let [oldest, newest] = [75, 80].map(|capability| {
                let path = format!("/kernels/ptx/{source}/{kernel}.{capability}.ptx.gz");
                format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))")
            });
            kernels += &format!("({kernel:?}, [{oldest}, {newest}]),\n");
        }
        if !kernels.is_empty() {
            let name = source.to_uppercase();
            // A constant alone could be copied into the library once for each use.
            code += &format!("pub const {name}: Self = {{ static FILES: &[Files] = &[\n{kernels}]; Self(FILES) }};\n");
            constants.push(format!("Self::{name}"));
        }
    }
    code += &format!("#[cfg(test)]\nconst ALL: &[Self] = &[{}];\n", constants.join(", "));
    fs::write(output("ptx.rs"), format!("impl Ptx {{\n{code}}}\n")).expect("cannot write the list of kernels");
}

#[cfg(feature = "python")]
fn copy_samples() {
    println!("cargo::rerun-if-changed=matlab/examples/data");
    for entry in fs::read_dir("matlab/examples/data").expect("cannot list the samples").flatten() {
        fs::copy(entry.path(), output(&entry.file_name().to_string_lossy())).expect("cannot copy a sample");
    }
}

fn main() {
    #[cfg(feature = "python")]
    copy_samples();
    println!("cargo::rerun-if-changed=build.rs");
    list_kernels();
    println!("cargo::rustc-check-cfg=cfg(octave)");
    #[cfg(feature = "mex")]
    {
        mex::bind();
        mex::link();
    }
}

#[cfg(feature = "mex")]
mod mex {
    use std::env;
    use std::process::Command;

    use bindgen::callbacks::{ItemInfo, ParseCallbacks};

    /// All that takes a size or can raise. mex-sys has these with the wrong types, or unable to unwind.
    const FUNCTIONS: &str = "(mexErrMsgIdAndTxt|mexWarnMsgIdAndTxt|mexCallMATLABWithTrap|mxArrayToString|mxFree|mxGetClassName\
        |mxGetData|mxGetImagData|mxGetDimensions|mxGetNumberOfDimensions|mxGetNumberOfFields|mxGetFieldNameByNumber\
        |mxGetFieldByNumber|mxSetFieldByNumber|mxCreateNumericArray|mxCreateLogicalArray|mxCreateStructMatrix|mxCreateString)(_730)?";

    /// MATLAB's header renames `mxGetDimensions` to `mxGetDimensions_730`. The symbol keeps that name, and Rust the plain one.
    #[derive(Debug)]
    struct PlainNames;

    impl ParseCallbacks for PlainNames {
        fn item_name(&self, item: ItemInfo) -> Option<String> {
            item.name.strip_suffix("_730").map(String::from)
        }
    }

    fn setting(name: &str) -> Option<String> {
        println!("cargo::rerun-if-env-changed={name}");
        env::var(name).ok().filter(|value| !value.is_empty())
    }

    fn octave_include() -> Option<String> {
        let output = Command::new("mkoctfile").args(["-p", "OCTINCLUDEDIR"]).output().ok()?;
        Some(String::from_utf8(output.stdout).ok()?.trim().into())
    }

    pub fn bind() {
        let include = setting("TUI_MEX_INCLUDE")
            .or_else(octave_include)
            .expect("no mex.h: run scripts/build, or set TUI_MEX_INCLUDE");
        println!("cargo::rerun-if-changed={include}/mex.h");
        if std::path::Path::new(&include).join("octave-config.h").exists() {
            println!("cargo::rustc-cfg=octave");
        }
        bindgen::builder()
            .header(format!("{include}/mex.h"))
            .clang_args([&format!("-I{include}"), "-DMATLAB_MEX_FILE", "-DMATLAB_DEFAULT_RELEASE=R2017b"])
            .allowlist_function(FUNCTIONS)
            .blocklist_type("mxArray(_tag)?")
            .constified_enum_module("mxClassID|mxComplexity")
            .override_abi(bindgen::Abi::CUnwind, ".*")
            .parse_callbacks(Box::new(PlainNames))
            .generate_comments(false)
            .generate()
            .expect("cannot read mex.h")
            .write_to_file(super::output("mex.rs"))
            .expect("cannot write the bindings");
    }

    pub fn link() {
        let flag = |flag: &str| println!("cargo::rustc-cdylib-link-arg={flag}");
        let (system, library) = (env::var("CARGO_CFG_TARGET_OS").unwrap_or_default(), setting("TUI_MEX_LIB"));
        match (system.as_str(), &library) {
            // Threads and the CUDA driver leave destructors behind, so the code must outlive a `clear`.
            ("linux", _) => flag("-Wl,-z,nodelete"),
            ("macos", None) => flag("-Wl,-undefined,dynamic_lookup"),
            _ => {}
        }
        match (system.as_str(), library) {
            ("windows", Some(folder)) => {
                ["libmx", "libmex"].iter().for_each(|name| flag(&format!("{folder}/{name}.lib")))
            }
            (_, Some(folder)) => [&format!("-L{folder}"), "-lmx", "-lmex"].into_iter().for_each(flag),
            (_, None) => {}
        }
    }
}
