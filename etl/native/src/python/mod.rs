//! The kernel as the Python module `etl._native`. `etl/_native.pyi` describes it.

mod batch;
mod board;
mod index;
mod parquet;
mod pgn;
mod query;
mod replay;
mod search;

use crate::Refusal;
use batch::{Batch, KernelBatch};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyMemoryView;

/// This replaces the system's allocator. That one gives large buffers back at once, and each task then pays to
/// fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::create_exception!(_native, KernelError, pyo3::exceptions::PyValueError);

impl From<Refusal> for PyErr {
    fn from(refusal: Refusal) -> PyErr {
        KernelError::new_err(refusal.0)
    }
}

fn bytes(buffer: &PyBuffer<u8>) -> &[u8] {
    assert!(buffer.is_c_contiguous(), "a strided buffer");
    if buffer.len_bytes() == 0 {
        return &[];
    }
    // SAFETY: the buffer is contiguous and outlives the slice, and callers hold the GIL while they use it.
    unsafe { std::slice::from_raw_parts(buffer.buf_ptr().cast(), buffer.len_bytes()) }
}

/// Lends the kernel's bytes to Python, where a copy would cost as much as writing them to a file.
#[pyclass(frozen)]
struct Lent(Vec<u8>);

#[pymethods]
impl Lent {
    unsafe fn __getbuffer__(
        lent: Bound<Self>,
        view: *mut pyo3::ffi::Py_buffer,
        flags: std::ffi::c_int,
    ) -> PyResult<()> {
        let (start, length) = (lent.get().0.as_ptr().cast_mut().cast(), lent.get().0.len() as isize);
        // SAFETY: the bytes never change, the view is read-only, and it holds a reference to their owner.
        match unsafe { pyo3::ffi::PyBuffer_FillInfo(view, lent.as_ptr(), start, length, 1, flags) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(lent.py())),
        }
    }
}

fn lend(py: Python<'_>, bytes: Vec<u8>) -> PyResult<Bound<'_, PyMemoryView>> {
    PyMemoryView::from(Bound::new(py, Lent(bytes))?.as_any())
}

fn slices(buffers: &[PyBuffer<u8>]) -> Vec<&[u8]> {
    buffers.iter().map(bytes).collect()
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("KernelError", module.py().get_type::<KernelError>())?;
    module.add_class::<KernelBatch>()?;
    module.add_class::<replay::Replay>()?;
    board::register(module)?;
    parquet::register(module)?;
    search::register(module)?;
    pgn::register(module)?;
    index::register(module)?;
    query::register(module)
}
