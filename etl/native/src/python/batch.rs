//! Batches of rows between Python and the kernel. Indexing and look-ups do without pyarrow, which is slow to import.

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::types::*;
use arrow_array::{Array, RecordBatch, StructArray};
use arrow_schema::{ArrowError, DataType};
use pyo3::exceptions::PyTypeError;
use pyo3::types::{PyCapsule, PyTime, PyTuple};
use pyo3::{IntoPyObjectExt, prelude::*};
use std::ffi::CStr;

const SCHEMA_CAPSULE: &CStr = c"arrow_schema";
const ARRAY_CAPSULE: &CStr = c"arrow_array";

type Capsules<'py> = (Bound<'py, PyCapsule>, Bound<'py, PyCapsule>);

/// As an argument this is a batch of either kind, and as a result one of pyarrow's.
#[derive(FromPyObject)]
pub struct Batch(#[pyo3(from_py_with = either)] pub RecordBatch);

fn either(batch: &Bound<PyAny>) -> PyResult<RecordBatch> {
    match batch.cast::<KernelBatch>() {
        Ok(ours) => Ok(ours.get().0.clone()),
        Err(_) => import_batch(batch),
    }
}

/// Imports a batch without copying it, through Arrow's PyCapsule interface.
fn import_batch(batch: &Bound<PyAny>) -> PyResult<RecordBatch> {
    let (schema, array): Capsules = batch.call_method0("__arrow_c_array__")?.extract()?;
    let schema = schema.pointer_checked(Some(SCHEMA_CAPSULE))?.cast::<FFI_ArrowSchema>();
    let array = array.pointer_checked(Some(ARRAY_CAPSULE))?.cast::<FFI_ArrowArray>();
    // SAFETY: capsules with these names hold these structs, and they live until this function returns.
    let data = unsafe { from_ffi(FFI_ArrowArray::from_raw(array.as_ptr()), schema.as_ref()) }.map_err(to_type_error)?;
    match data.data_type() {
        DataType::Struct(_) if data.null_count() == 0 => Ok(StructArray::from(data).into()),
        other => Err(PyTypeError::new_err(format!("expected a record batch, got an array of {other}"))),
    }
}

fn to_type_error(error: ArrowError) -> PyErr {
    PyTypeError::new_err(error.to_string())
}

impl From<RecordBatch> for Batch {
    fn from(rows: RecordBatch) -> Batch {
        Batch(rows)
    }
}

impl<'py> IntoPyObject<'py> for Batch {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("pyarrow")?.call_method1("record_batch", (KernelBatch(self.0),))
    }
}

#[pyclass(frozen, name = "Batch")]
pub struct KernelBatch(pub RecordBatch);

#[pymethods]
impl KernelBatch {
    fn __len__(&self) -> usize {
        self.0.num_rows()
    }

    /// Exports the batch in its own schema. The interface allows a producer to ignore `requested_schema`.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_array__<'py>(&self, py: Python<'py>, requested_schema: Option<Py<PyAny>>) -> PyResult<Capsules<'py>> {
        drop(requested_schema);
        let schema = FFI_ArrowSchema::try_from(self.0.schema_ref().as_ref()).map_err(to_type_error)?;
        let array = FFI_ArrowArray::new(&StructArray::from(self.0.clone()).into_data());
        Ok((
            PyCapsule::new_with_value(py, schema, SCHEMA_CAPSULE)?,
            PyCapsule::new_with_value(py, array, ARRAY_CAPSULE)?,
        ))
    }

    fn slice(&self, start: usize, length: usize) -> KernelBatch {
        let start = start.min(self.0.num_rows());
        KernelBatch(self.0.slice(start, length.min(self.0.num_rows() - start)))
    }

    fn arrow(&self) -> Batch {
        Batch(self.0.clone())
    }

    fn tuples<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        let values = |row| self.0.columns().iter().map(|column| value(py, column, row)).collect::<PyResult<Vec<_>>>();
        (0..self.0.num_rows()).map(|row| PyTuple::new(py, values(row)?)).collect()
    }
}

fn value(py: Python, column: &dyn Array, row: usize) -> PyResult<Py<PyAny>> {
    match column.data_type() {
        _ if column.is_null(row) => Ok(py.None()),
        DataType::Utf8 => column.as_string::<i32>().value(row).into_py_any(py),
        DataType::Boolean => column.as_boolean().value(row).into_py_any(py),
        DataType::UInt8 => column.as_primitive::<UInt8Type>().value(row).into_py_any(py),
        DataType::UInt16 => column.as_primitive::<UInt16Type>().value(row).into_py_any(py),
        DataType::UInt32 => column.as_primitive::<UInt32Type>().value(row).into_py_any(py),
        DataType::UInt64 => column.as_primitive::<UInt64Type>().value(row).into_py_any(py),
        DataType::Int32 => column.as_primitive::<Int32Type>().value(row).into_py_any(py),
        DataType::Time32(_) => {
            let seconds = column.as_primitive::<Time32MillisecondType>().value(row).unsigned_abs() / 1000;
            let [hour, minute, second] = [seconds / 3600 % 24, seconds / 60 % 60, seconds % 60].map(|part| part as u8);
            PyTime::new(py, hour, minute, second, 0, None)?.into_py_any(py)
        }
        other => Err(PyTypeError::new_err(format!("a column of {other} is read through Arrow"))),
    }
}
