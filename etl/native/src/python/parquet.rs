//! Reading and writing Parquet, from Python.

use super::{Batch, KernelBatch, KernelError, bytes, lend};
use crate::parquet::file::{self, Source};
use crate::parquet::layout::{Encoding, Field, Kind, Layout};
use crate::parquet::{Error, Read, writer};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyMemoryView;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

pyo3::import_exception!(etl.model.errors, DamagedFileError);

impl From<Error> for PyErr {
    fn from(error: Error) -> PyErr {
        match error {
            Error::Damaged(path, fault) => DamagedFileError::new_err((path, fault)),
            Error::System(path, error) => {
                let text = error.to_string();
                let text = text.split(" (os error").next().unwrap_or_default().to_owned();
                PyOSError::new_err((error.raw_os_error(), text, path))
            }
            Error::Source(error) => *error.downcast().expect("every source is Python's"),
            Error::Refused(refusal) => KernelError::new_err(refusal.0),
        }
    }
}

/// Holds a function from two offsets to a context manager that gives the bytes between them.
struct Spans(Py<PyAny>);

impl Source for Spans {
    fn with_span(&self, span: Range<u64>, read: &mut dyn FnMut(&[u8]) -> Read<()>) -> Read<()> {
        let attempt = Python::attach(|py| {
            let context = self.0.bind(py).call1((span.start, span.end))?;
            let outcome =
                read(bytes(&context.call_method0("__enter__")?.extract::<PyBuffer<u8>>()?)).map_err(PyErr::from);
            match &outcome {
                Ok(()) => context.call_method1("__exit__", (py.None(), py.None(), py.None()))?,
                Err(error) => context.call_method1("__exit__", (error.get_type(py), error.value(py), py.None()))?,
            };
            outcome
        });
        attempt.map_err(|error| Error::Source(Box::new(error)))
    }
}

#[pyclass(frozen, name = "ParquetFile")]
pub struct File(pub Arc<file::File>);

impl File {
    fn columns(&self, names: Option<Vec<String>>) -> Read<Vec<usize>> {
        names.map_or_else(|| Ok(self.0.all_columns()), |names| self.0.columns_named(&names))
    }
}

#[pymethods]
impl File {
    #[new]
    fn new(py: Python, path: PathBuf, size: u64, crc: i64, rows: usize, spans: Option<Py<PyAny>>) -> PyResult<File> {
        let source = spans.map(|spans| Box::new(Spans(spans)) as Box<dyn Source>);
        Ok(File(Arc::new(py.detach(|| file::File::open(path, size, crc as u32, rows, source))?)))
    }

    fn fields(&self) -> Vec<(&str, Option<&str>, bool, bool)> {
        let columns = self.0.columns.iter();
        columns
            .map(|column| (&column.name[..], column.kind.map(Kind::name), column.required, column.is_nested))
            .collect()
    }

    fn group_sizes(&self) -> Vec<usize> {
        (0..self.0.groups()).map(|group| self.0.group_rows(group).len()).collect()
    }

    #[pyo3(signature = (index, columns=None))]
    fn group(&self, py: Python, index: usize, columns: Option<Vec<String>>) -> PyResult<KernelBatch> {
        let all = 0..self.0.group_rows(index).len();
        Ok(KernelBatch(py.detach(|| self.0.read(index, &self.columns(columns)?, std::slice::from_ref(&all)))?))
    }

    fn rows_at(&self, py: Python, rows: Vec<usize>, columns: Vec<String>) -> PyResult<KernelBatch> {
        Ok(KernelBatch(py.detach(|| self.0.rows_at(&rows, &self.0.columns_named(&columns)?))?))
    }

    #[pyo3(signature = (keys, columns=None))]
    fn between(&self, py: Python, keys: Vec<(u64, u64)>, columns: Option<Vec<String>>) -> PyResult<KernelBatch> {
        let keys: Vec<_> = keys.into_iter().map(|(first, last)| first..=last).collect();
        Ok(KernelBatch(py.detach(|| self.0.between(&keys, &self.columns(columns)?))?))
    }
}

/// Reads from several files at once. Each return to the interpreter waits for its lock, while a server is busy.
#[pyfunction]
fn rows_in(py: Python, wanted: Vec<(Py<File>, Vec<usize>)>, columns: Vec<String>) -> PyResult<Vec<KernelBatch>> {
    let read = |file: &file::File, rows| Ok(KernelBatch(file.rows_at(rows, &file.columns_named(&columns)?)?));
    Ok(py.detach(|| wanted.iter().map(|(file, rows)| read(&file.get().0, rows)).collect::<Read<_>>())?)
}

#[derive(FromPyObject)]
struct Column {
    name: String,
    kind: String,
    is_list: bool,
    required: bool,
    encoding: String,
    zstd: bool,
    page_rows: Option<usize>,
    statistics: bool,
}

#[pyclass(name = "ParquetWriter")]
pub struct Writer(pub writer::Writer);

#[pymethods]
impl Writer {
    #[new]
    fn new(columns: Vec<Column>, group_rows: std::num::NonZeroUsize) -> PyResult<Writer> {
        let field = |Column { name, kind, is_list, required, encoding, zstd, page_rows, statistics }| {
            let encoding = match &encoding[..] {
                "plain" => Encoding::Plain,
                "delta" => Encoding::Delta,
                "dictionary" => Encoding::Dictionary,
                "sorted" => Encoding::Sorted,
                _ => return None,
            };
            Some(Field { name, kind: Kind::named(&kind)?, is_list, required, encoding, zstd, page_rows, statistics })
        };
        let fields = columns.into_iter().map(field).collect::<Option<_>>();
        let fields = fields.ok_or_else(|| PyValueError::new_err("an unknown type or encoding"))?;
        Ok(Writer(writer::Writer::new(Layout { fields, group_rows: group_rows.get() })))
    }

    fn add(&mut self, py: Python, rows: Batch) -> PyResult<()> {
        Ok(py.detach(|| self.0.add(&rows.0))?)
    }

    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyMemoryView>> {
        lend(py, self.0.take())
    }

    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyMemoryView>> {
        lend(py, self.0.finish())
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(rows_in, module)?)?;
    module.add_class::<File>()?;
    module.add_class::<Writer>()
}
