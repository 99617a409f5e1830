//! Makes the stages of indexing callable from Python.

use super::parquet::Writer;
use super::{Batch, KernelBatch, bytes, lend, slices};
use crate::columns::column;
use crate::index::positions::RowWriter;
use crate::index::{dump_evals, eval_file, identity, players, signature, sketch, tally};
use crate::rules::Rules;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView};

#[pyclass]
#[derive(Default)]
struct Identities(identity::Identities);

#[pymethods]
impl Identities {
    #[new]
    fn new() -> Identities {
        Identities::default()
    }

    fn add(&mut self, games: Batch, first_row: u64, reading: Option<(u64, u32)>) -> PyResult<()> {
        Ok(self.0.add(&games.0, first_row, reading)?)
    }

    #[getter]
    fn unidentified_count(&self) -> u64 {
        self.0.unidentified_count
    }

    fn bytes(&self) -> usize {
        48 * self.0.records.len()
    }

    fn take<'py>(&mut self, py: Python<'py>, bits: u32) -> PyResult<Bound<'py, PyMemoryView>> {
        lend(py, self.0.take(bits))
    }
}

#[pyclass]
#[derive(Default)]
struct Signatures(signature::Signatures);

#[pymethods]
impl Signatures {
    #[new]
    fn new() -> Signatures {
        Signatures::default()
    }

    fn add(&mut self, games: Batch, whole_games: Batch, first_row: u64) -> PyResult<()> {
        Ok(self.0.add(&games.0, &whole_games.0, first_row)?)
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }

    fn take<'py>(&mut self, py: Python<'py>, bits: u32) -> PyResult<Bound<'py, PyMemoryView>> {
        lend(py, self.0.take(bits))
    }
}

#[pyclass]
#[derive(Default)]
pub struct Sketcher(pub sketch::Sketcher);

#[pymethods]
impl Sketcher {
    #[new]
    fn new() -> Sketcher {
        Sketcher::default()
    }

    fn add(&mut self, games: Batch) -> PyResult<()> {
        Ok(self.0.add(&games.0)?)
    }

    fn bytes(&self) -> usize {
        16 * self.0.keys.len()
    }

    fn take<'py>(&mut self, py: Python<'py>, bits: u32) -> PyResult<Bound<'py, PyMemoryView>> {
        lend(py, self.0.take(bits))
    }
}

#[pyclass]
struct Tally(tally::Tally);

#[pymethods]
impl Tally {
    #[new]
    fn new(rules: Rules) -> Tally {
        Tally(tally::Tally::new(rules))
    }

    fn add(&mut self, games: Batch, first_row: u64, sketch: Option<PyBuffer<u8>>, bits: u32) -> PyResult<()> {
        let sketch = sketch.as_ref().map(|buffer| sketch::Sketch::new(bytes(buffer), bits)).transpose()?;
        Ok(self.0.add(&games.0, first_row, sketch.as_ref())?)
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }

    fn take<'py>(&mut self, py: Python<'py>, bits: u32) -> PyResult<Bound<'py, PyMemoryView>> {
        lend(py, self.0.take(bits))
    }
}

#[pyfunction]
fn repeated_positions<'py>(
    py: Python<'py>,
    parts: Vec<PyBuffer<u8>>,
    words: std::num::NonZeroUsize,
) -> Bound<'py, PyBytes> {
    PyBytes::new(py, &sketch::repeated(&slices(&parts), words.get()))
}

#[pyfunction]
fn build_position_filter<'py>(
    py: Python<'py>,
    parts: Vec<PyBuffer<u8>>,
    word_count: std::num::NonZeroUsize,
) -> Bound<'py, PyBytes> {
    PyBytes::new(py, &sketch::build_filter(&slices(&parts), word_count.get()))
}

#[pyfunction]
fn repeated_games<'py>(py: Python<'py>, parts: Vec<PyBuffer<u8>>) -> [Bound<'py, PyBytes>; 2] {
    encode_copies(py, &identity::repeats(&slices(&parts)))
}

#[pyfunction]
fn find_copies<'py>(
    py: Python<'py>,
    parts: Vec<PyBuffer<u8>>,
    new_files: signature::NewFiles,
) -> [Bound<'py, PyBytes>; 2] {
    encode_copies(py, &signature::find_copies(&slices(&parts), &new_files))
}

/// Encodes the rows of the copies, and then the pairs of an original and a copy in the order of the originals.
fn encode_copies<'py>(py: Python<'py>, copies: &[(u64, u64)]) -> [Bound<'py, PyBytes>; 2] {
    let copy_rows: Vec<u64> = copies.iter().map(|&(copy, _)| copy).collect();
    let mut pairs: Vec<[u64; 2]> = copies.iter().map(|&(copy, original)| [original, copy]).collect();
    pairs.sort_unstable();
    [&copy_rows[..], pairs.as_flattened()].map(|rows| PyBytes::new(py, bytemuck::cast_slice(rows)))
}

#[pyfunction]
fn merge(
    parts: Vec<PyBuffer<u8>>,
    keys: (u64, u64),
    min_games: u64,
    rules: Rules,
    writer: &mut Writer,
    eval_parts: Vec<PyBuffer<u8>>,
    first_new_game: u64,
) -> PyResult<(u64, KernelBatch)> {
    writer.0.reserve(parts.iter().map(|part| part.len_bytes()).sum());
    let (mut rows, mut kept_keys) = (RowWriter::new(&mut writer.0, &rules)?, Vec::new());
    let positions = crate::index::merge::merge(&slices(&parts), keys.0, keys.1, min_games, first_new_game, |row| {
        rows.push(row);
        if !eval_parts.is_empty() && kept_keys.last() != Some(&row.key) {
            kept_keys.push(row.key);
        }
    })?;
    rows.flush();
    Ok((positions, KernelBatch(dump_evals::medians(&slices(&eval_parts), Some(&kept_keys)))))
}

#[pyfunction]
fn compute_median_evals(parts: Vec<PyBuffer<u8>>) -> Batch {
    dump_evals::medians(&slices(&parts), None).into()
}

#[pyfunction]
fn count_values(batch: Batch, column: &str) -> usize {
    batch.0.column_by_name(column).map_or(0, |values| values.len() - values.null_count())
}

#[pyclass]
#[derive(Default)]
struct Players(players::Players);

#[pymethods]
impl Players {
    #[new]
    fn new() -> Players {
        Players::default()
    }

    fn add(&mut self, games: Batch) -> PyResult<()> {
        Ok(self.0.add(&games.0)?)
    }

    fn table(&mut self) -> KernelBatch {
        KernelBatch(self.0.table())
    }
}

#[pyfunction]
fn name_keys(name: &str) -> Vec<u32> {
    let mut keys = Vec::new();
    players::name_keys(name, &mut keys);
    keys
}

#[pyfunction]
fn read_cloud_evals(py: Python, text: &[u8], wanted: Option<Batch>) -> PyResult<(Batch, eval_file::Report)> {
    let keys = wanted.as_ref().map(|batch| column::<arrow_array::UInt64Array>(&batch.0, "key")).transpose()?;
    let (rows, report) = py.detach(|| eval_file::read(text, keys.map(|keys| &keys.values()[..])));
    Ok((rows.into(), report))
}

#[pyfunction]
fn within(games: Batch, rules: Rules) -> PyResult<Batch> {
    Ok(crate::index::slice::within(&games.0, &rules)?.into())
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Identities>()?;
    module.add_class::<Signatures>()?;
    module.add_function(wrap_pyfunction!(find_copies, module)?)?;
    module.add_function(wrap_pyfunction!(build_position_filter, module)?)?;
    module.add_function(wrap_pyfunction!(compute_median_evals, module)?)?;
    module.add_function(wrap_pyfunction!(count_values, module)?)?;
    module.add_class::<Sketcher>()?;
    module.add_class::<Tally>()?;
    module.add_class::<Players>()?;
    module.add("NAME_BITS", players::NAME_BITS)?;
    module.add_function(wrap_pyfunction!(repeated_positions, module)?)?;
    module.add_function(wrap_pyfunction!(repeated_games, module)?)?;
    module.add_function(wrap_pyfunction!(merge, module)?)?;
    module.add_function(wrap_pyfunction!(name_keys, module)?)?;
    module.add_function(wrap_pyfunction!(read_cloud_evals, module)?)?;
    module.add_function(wrap_pyfunction!(within, module)?)
}
