//! Each `repr(C)` struct has a twin in the kernels, with the same name, fields, types and layout. So has each constant
//! that both name. The test writes the Rust side out as C++, and lets the compiler compare the two.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

#[path = "common/source.rs"]
mod source;

use std::io::Write;
use std::process::{Command, Stdio};

use syn::{BinOp, Expr, Item, ItemStruct, Lit, Type};

const PRELUDE: &str = r#"
#include <cstddef>
#include <type_traits>

#include "tests/standin/all_kernels.h"

using i32 = int;
using f32 = float;
using f64 = double;
using usize = size_t;
using Address = void*;

// The type that Rust has for a kernel's: any pointer is an address, and an enum is its number.
template <typename T> struct InRust { using type = T; };
template <typename T> struct InRust<T*> { using type = Address; };
template <typename T, size_t N> struct InRust<T[N]> { using type = typename InRust<T>::type[N]; };
template <typename T> requires std::is_enum_v<T> struct InRust<T> { using type = std::underlying_type_t<T>; };
template <typename T, size_t N> using Array = T[N];
"#;

fn expression(value: &Expr) -> Option<String> {
    Some(match value {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.base10_digits().into(),
        Expr::Lit(syn::ExprLit { lit: Lit::Float(number), .. }) => number.base10_digits().into(),
        Expr::Path(name) => name.path.get_ident()?.to_string(),
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => expression(expr)?,
        Expr::Binary(both) => {
            let sign = match both.op {
                BinOp::Add(_) => "+",
                BinOp::Mul(_) => "*",
                BinOp::Shl(_) => "<<",
                _ => return None,
            };
            format!("({} {sign} {})", expression(&both.left)?, expression(&both.right)?)
        }
        _ => return None,
    })
}

fn type_name(kind: &Type) -> Option<String> {
    match kind {
        Type::Path(name) => Some(name.path.get_ident()?.to_string()),
        Type::Array(array) => Some(format!("Array<{}, {}>", type_name(&array.elem)?, expression(&array.len)?)),
        _ => None,
    }
}

fn is_repr_c(item: &ItemStruct) -> bool {
    let is_c = |attribute: &syn::Attribute| attribute.parse_args::<syn::Ident>().is_ok_and(|word| word == "C");
    item.attrs.iter().any(|attribute| attribute.path().is_ident("repr") && is_c(attribute))
}

/// A C++ struct that is laid out as Rust lays this one out, and the assertions that the kernel's is the same.
fn compare_struct(item: &ItemStruct) -> String {
    let name = &item.ident;
    let fields: Vec<_> =
        item.fields.iter().map(|field| (field.ident.clone().unwrap(), type_name(&field.ty).unwrap())).collect();
    let members: String = fields.iter().map(|(field, kind)| format!("{kind} {field}; ")).collect();
    let compare_field = |(field, kind): &(syn::Ident, String)| {
        format!(
            "static_assert(offsetof({name}, {field}) == offsetof(Rust{name}, {field}) && \
             std::is_same_v<InRust<decltype({name}::{field})>::type, {kind}>, \"{name}.{field} differs\");\n"
        )
    };
    // A field that only the kernel has could hide in the padding, and would not be bound here.
    let names: Vec<String> = fields.iter().map(|(field, _)| field.to_string()).collect();
    format!(
        "struct Rust{name} {{ {members}}};\nstatic_assert(sizeof({name}) == sizeof(Rust{name}), \"{name} differs in size\");\n\
         void bind({name}& twin) {{ auto& [{}] = twin; }}\n{}",
        names.join(", "),
        fields.iter().map(compare_field).collect::<String>()
    )
}

/// The comparison of every twin, and how many structs and constants it has.
fn comparison() -> (String, [usize; 2]) {
    let kernels: String = source::files("kernels")
        .iter()
        .filter(|file| !file.starts_with("kernels/ptx"))
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect();
    let is_in_kernels = |name: String| {
        kernels.lines().any(|line| line.starts_with("constexpr ") && line.split(' ').nth(2) == Some(&name))
    };
    let (mut code, mut counts) = (String::new(), [0, 0]);
    for item in source::files("src/backend").into_iter().flat_map(|file| source::parse(&file).items) {
        match item {
            Item::Struct(item) if is_repr_c(&item) => {
                (code, counts[0]) = (code + &compare_struct(&item), counts[0] + 1)
            }
            Item::Const(item) if is_in_kernels(item.ident.to_string()) => {
                let (name, kind, value) = (&item.ident, type_name(&item.ty).unwrap(), expression(&item.expr).unwrap());
                code += &format!("static_assert({name} == {kind}({value}), \"{name} differs\");\n");
                counts[1] += 1;
            }
            _ => {}
        }
    }
    (code, counts)
}

/// What the compiler objects to.
fn objections(code: &str) -> String {
    let mut compiler = Command::new("g++")
        .args(["-std=c++20", "-fsyntax-only", "-w", "-I.", "-xc++", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("this test needs g++");
    compiler.stdin.take().unwrap().write_all([PRELUDE, code].concat().as_bytes()).unwrap();
    String::from_utf8(compiler.wait_with_output().unwrap().stderr).unwrap()
}

#[test]
fn every_struct_and_constant_is_the_same_as_its_twin() {
    let (code, [structs, constants]) = comparison();
    assert!(structs >= 25 && constants >= 15, "{structs} {constants}");
    assert_eq!(objections(&code), "");
}

#[test]
fn a_twin_that_differs_is_named() {
    let wrong = [
        "struct Node { slope: f32, z: f32 }",
        "struct Shot { source: u32, first_trace: f32, receivers: u32 }",
        "struct PeakParams { samples: Address, peaks: Address, frame_vectors: u64 }",
    ];
    let said = objections(&wrong.map(|item| compare_struct(&syn::parse_str(item).unwrap())).concat());
    for fault in ["Node.slope differs", "Shot.first_trace differs", "PeakParams differs in size"] {
        assert!(said.contains(fault), "{said}");
    }
}
