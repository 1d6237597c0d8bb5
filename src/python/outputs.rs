//! Python's objects for a command's outputs. An array takes over the core's memory.

use numpy::ndarray::{ArrayD, IxDyn, ShapeBuilder};
use numpy::{Element, PyArray};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::axes::order;
use super::message::respelt;
use crate::api::{Name, Output, Shape};
use crate::model::Data;

fn array<T: Element>(py: Python, shape: &Shape, values: Vec<T>) -> PyResult<Py<PyAny>> {
    let dims = match shape {
        Shape::Scalar | Shape::Row(_) | Shape::Column(_) => vec![values.len()],
        Shape::Plain(dims) | Shape::Ordered(_, dims) => dims.clone(),
    };
    let mut array = ArrayD::from_shape_vec(IxDyn(&dims).f(), values).expect("an output has its size");
    if let Shape::Ordered(axes, _) = *shape {
        array = array.permuted_axes(order(axes, dims.len()));
    }
    let array = PyArray::from_owned_array(py, array).into_any();
    Ok(if let Shape::Scalar = shape { array.call_method0("item")? } else { array }.unbind())
}

fn dict(py: Python, members: impl IntoIterator<Item = (Name, Output)>) -> PyResult<Py<PyAny>> {
    let dict = PyDict::new(py);
    for (name, member) in members {
        dict.set_item(name.text(), object(py, member)?)?;
    }
    dict.into_py_any(py)
}

pub fn object(py: Python, output: Output) -> PyResult<Py<PyAny>> {
    match output {
        Output::Empty => Ok(py.None()),
        Output::Array(Shape::Scalar, Data::Double(values)) => values[0].into_py_any(py),
        Output::Array(shape, data) => match data {
            Data::Double(values) => array(py, &shape, values),
            Data::Single(values) => array(py, &shape, values),
            Data::Complex(values) => array(py, &shape, values),
            Data::Int16(values) => array(py, &shape, values),
            Data::Int32(values) => array(py, &shape, values),
            Data::Bytes(values) => array(py, &shape, values),
            Data::Logical(values) => array(py, &shape, values),
            Data::Whole(values) => array(py, &shape, values),
        },
        Output::Text(text) => text.into_py_any(py),
        Output::Message(message) => respelt(&message).into_py_any(py),
        Output::Record(members) => dict(py, members),
        Output::Records(names, count, members) => {
            let element = |index| dict(py, names.iter().cloned().zip(members(index)));
            (0..count).map(element).collect::<PyResult<Vec<_>>>()?.into_py_any(py)
        }
        // The package looks it up.
        Output::Given(origin) => (origin.input, origin.element, origin.path).into_py_any(py),
    }
}
