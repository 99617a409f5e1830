//! One Parquet file, with its footer parsed once. It holds no descriptor between reads, and threads may share it.

use crate::parquet::layout::Kind;
use crate::parquet::page::{Decoder, MAX_BYTES, Page, damaged};
use crate::parquet::values::Values;
use crate::parquet::{Error, Read};
use arrow_array::{RecordBatch, RecordBatchOptions};
use polars_parquet_format::thrift::protocol::TCompactInputProtocol as Thrift;
use polars_parquet_format::{self as format, CompressionCodec, FieldRepetitionType, FileMetaData, OffsetIndex};
use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::OnceLock;

/// A file ends with its footer's length and `PAR1`.
const TRAILER_BYTES: u64 = 8;
const MAX_GROUP_ROWS: i64 = 1 << 20;
/// A column that is smaller than this is read whole, which is quicker than finding its pages.
const PAGED_BYTES: u64 = 8 << 10;
/// Pages are read one by one if fewer than one row in this many is wanted.
const SPARSE: usize = 64;

/// Supplies the bytes of a file that is not on this machine.
pub trait Source: Send + Sync {
    /// Gives `read` some bytes. They may be cached if it finds nothing wrong.
    fn with_span(&self, span: Range<u64>, read: &mut dyn FnMut(&[u8]) -> Read<()>) -> Read<()>;
}

pub struct Column {
    pub name: String,
    /// A type that the kernel does not know has none.
    pub kind: Option<Kind>,
    pub required: bool,
    /// Says whether it is within a list or a struct. Its name is then that of the outermost.
    pub is_nested: bool,
}

/// One column of one row group.
struct Chunk {
    bytes: Range<u64>,
    /// Says where the list of its pages is, if it has one.
    index: Range<u64>,
    /// Holds that list once it has been read, which takes longer than reading a page does.
    starts: OnceLock<Box<[PageStart]>>,
    zstd: bool,
}

/// Says where a page starts, counted from the start of its column in a row group.
#[derive(Clone, Copy)]
struct PageStart {
    byte: u32,
    row: u32,
}

struct Group {
    rows: Range<usize>,
    /// Holds the least and the greatest value of the first column, where that is a number.
    keys: Option<RangeInclusive<u64>>,
    chunks: Vec<Chunk>,
}

pub struct File {
    path: PathBuf,
    source: Option<Box<dyn Source>>,
    pub columns: Vec<Column>,
    groups: Vec<Group>,
}

/// The bytes of a file while it is being read.
enum Bytes<'a> {
    Local(std::fs::File),
    /// Holds the offset of some bytes that were fetched, and those.
    Fetched(u64, &'a [u8]),
}

impl Bytes<'_> {
    fn get(&self, span: Range<u64>) -> std::io::Result<Cow<'_, [u8]>> {
        match self {
            Bytes::Local(file) => {
                let mut bytes = vec![0; (span.end - span.start) as usize];
                file.read_exact_at(&mut bytes, span.start).map(|()| bytes.into())
            }
            Bytes::Fetched(start, bytes) => {
                let part = bytes.get((span.start - start) as usize..(span.end - start) as usize);
                part.map(Cow::from).ok_or(std::io::ErrorKind::UnexpectedEof.into())
            }
        }
    }
}

impl File {
    /// Opens a file that must have this size, checksum of its footer and number of rows.
    /// With a source, the path only names it in errors.
    pub fn open(path: PathBuf, size: u64, crc: u32, rows: usize, source: Option<Box<dyn Source>>) -> Read<File> {
        let mut file = File { path, source, columns: Vec::new(), groups: Vec::new() };
        let trailer = size.saturating_sub(TRAILER_BYTES)..size;
        let footer = file.with_bytes(trailer.clone(), |bytes| {
            let length = file.get(bytes, trailer.clone())?.first_chunk().copied().map_or(0, u32::from_le_bytes);
            let footer = size.saturating_sub(u64::from(length).min(MAX_BYTES as u64) + TRAILER_BYTES)..size;
            file.with_bytes(footer.clone(), |bytes| {
                let footer = file.get(bytes, footer.clone())?;
                if crc32fast::hash(&footer) != crc {
                    return Err(damaged("its footer fails its checksum").into());
                }
                let parsed = FileMetaData::read_from_in_protocol(&mut Thrift::new(&footer[..], 16 * footer.len()));
                Ok(parsed.map_err(|_| damaged("its footer cannot be decoded"))?)
            })
        })?;
        file.columns = columns_of(&footer.schema);
        let groups = groups_of(&footer, file.columns.len(), size);
        file.groups =
            groups.ok_or_else(|| file.named(damaged("a row group lies outside it, or is too large").into()))?;
        if file.rows() != rows || footer.num_rows != rows as i64 {
            return Err(file.fault("does not have the rows that the manifest lists"));
        }
        Ok(file)
    }

    pub fn rows(&self) -> usize {
        self.groups.last().map_or(0, |group| group.rows.end)
    }

    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// Returns which rows of the file a row group holds.
    pub fn group_rows(&self, group: usize) -> Range<usize> {
        self.groups.get(group).map_or(0..0, |group| group.rows.clone())
    }

    pub fn all_columns(&self) -> Vec<usize> {
        (0..self.columns.len()).collect()
    }

    pub fn column_named(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    pub fn columns_named(&self, names: &[impl AsRef<str>]) -> Read<Vec<usize>> {
        let find = |name: &str| self.column_named(name).ok_or_else(|| self.fault(&format!("has no column {name}")));
        names.iter().map(|name| find(name.as_ref())).collect()
    }

    /// Reads some rows of a row group. They are counted from its start, in ascending ranges.
    pub fn read(&self, group: usize, columns: &[usize], rows: &[Range<usize>]) -> Read<RecordBatch> {
        let mut values: Vec<_> = columns.iter().map(|_| Values::default()).collect();
        self.append(group, columns, rows, &mut values)?;
        self.batch(columns, values, rows.iter().map(Range::len).sum())
    }

    /// Reads rows that are counted from the file's start, and ascend. None stands twice.
    pub fn rows_at(&self, rows: &[usize], columns: &[usize]) -> Read<RecordBatch> {
        let (mut values, mut rest) = (columns.iter().map(|_| Values::default()).collect::<Vec<_>>(), rows);
        while let Some(&row) = rest.first() {
            let group = self.groups.partition_point(|group| group.rows.end <= row);
            let held = Some(self.group_rows(group)).filter(|held| held.contains(&row));
            let held = held.ok_or_else(|| self.fault("lacks a row that another file names"))?;
            let some = rest.split_off(..rest.partition_point(|&row| row < held.end)).unwrap_or_default();
            let all = 0..held.len();
            match some.len() == all.len() {
                true => self.append(group, columns, std::slice::from_ref(&all), &mut values)?,
                false => self.append(group, columns, &ranges(some.iter().map(|row| row - held.start)), &mut values)?,
            }
        }
        self.batch(columns, values, rows.len())
    }

    /// Reads the rows whose first column is within one of the ranges. That column ascends, and so do the ranges.
    pub fn between(&self, wanted: &[RangeInclusive<u64>], columns: &[usize]) -> Read<RecordBatch> {
        let (mut values, mut count) = (columns.iter().map(|_| Values::default()).collect::<Vec<_>>(), 0);
        let (mut wanted, mut next) = (wanted, 0);
        while let Some(first) = wanted.first() {
            let is_before = |group: &Group| group.keys.as_ref().is_some_and(|keys| keys.end() < first.start());
            next += self.groups[next..].partition_point(is_before);
            let Some(group) = self.groups.get(next) else { break };
            let held = group.keys.as_ref().ok_or_else(|| self.fault("does not state the range of its keys"))?;
            wanted = &wanted[wanted.partition_point(|keys| keys.end() < held.start())..];
            let here = &wanted[..wanted.partition_point(|keys| keys.start() <= held.end())];
            if !here.is_empty() {
                count += self.append_between(group, here, columns, &mut values)?;
            }
            next += 1;
        }
        self.batch(columns, values, count)
    }

    /// Names this file in an error that does not name one yet.
    pub fn named(&self, error: Error) -> Error {
        match error {
            Error::Refused(refusal) => self.fault(&format!("is damaged: {}", refusal.0)),
            other => other,
        }
    }

    fn fault(&self, fault: &str) -> Error {
        Error::Damaged(self.path.display().to_string(), fault.into())
    }

    fn system(&self, error: std::io::Error) -> Error {
        match error.raw_os_error() {
            Some(_) => Error::System(self.path.display().to_string(), error),
            None => self.fault("is damaged: it stops short"),
        }
    }

    fn get<'a>(&self, bytes: &'a Bytes, span: Range<u64>) -> Read<Cow<'a, [u8]>> {
        bytes.get(span).map_err(|error| self.system(error))
    }

    /// Opens the file. Of a remote one, this span is fetched in one request.
    fn with_bytes<T>(&self, span: Range<u64>, mut read: impl FnMut(&Bytes) -> Read<T>) -> Read<T> {
        let Some(source) = &self.source else {
            let file = std::fs::File::open(&self.path).map_err(|error| self.system(error))?;
            return read(&Bytes::Local(file)).map_err(|error| self.named(error));
        };
        let mut result = None;
        source.with_span(span.clone(), &mut |bytes| {
            result = Some(read(&Bytes::Fetched(span.start, bytes)).map_err(|error| self.named(error))?);
            Ok(())
        })?;
        Ok(result.expect("a source that does not fail gives the bytes"))
    }

    fn with_group<T>(&self, group: &Group, columns: &[usize], mut read: impl FnMut(&Bytes) -> Read<T>) -> Read<T> {
        let spans = || columns.iter().map(|&column| &group.chunks[column].bytes);
        let span = spans().map(|span| span.start).min().unwrap_or(0)..spans().map(|span| span.end).max().unwrap_or(0);
        self.with_bytes(span.clone(), |bytes| {
            if let Bytes::Fetched(..) = bytes {
                // All that was fetched will be cached, and not only what is decoded now.
                for chunk in
                    group.chunks.iter().filter(|chunk| span.start <= chunk.bytes.start && chunk.bytes.end <= span.end)
                {
                    let mut rest = &self.get(bytes, chunk.bytes.clone())?[..];
                    while !rest.is_empty() {
                        Page::take(&mut rest)?.check()?;
                    }
                }
            }
            read(bytes)
        })
    }

    fn append(&self, group: usize, columns: &[usize], rows: &[Range<usize>], out: &mut [Values]) -> Read<()> {
        let group = self.groups.get(group).ok_or_else(|| self.fault("lacks a row group"))?;
        if columns.is_empty() || rows.iter().all(Range::is_empty) {
            return Ok(());
        }
        self.with_group(group, columns, |bytes| {
            columns.iter().zip(&mut *out).try_for_each(|(&column, out)| self.decode(bytes, group, column, rows, out))
        })
    }

    fn append_between(
        &self,
        group: &Group,
        wanted: &[RangeInclusive<u64>],
        columns: &[usize],
        out: &mut [Values],
    ) -> Read<usize> {
        self.with_group(group, &[&[0], columns].concat(), |bytes| {
            let mut keys = Values::default();
            self.decode(bytes, group, 0, std::slice::from_ref(&(0..group.rows.len())), &mut keys)?;
            let (mut keys, mask) = (keys.numbers, u64::MAX >> (64 - self.kind(0)?.bits()));
            keys.iter_mut().for_each(|key| *key &= mask);
            let (mut rows, mut done) = (Vec::new(), 0);
            for wanted in wanted {
                let start = done + keys[done..].partition_point(|key| key < wanted.start());
                done = start + keys[start..].partition_point(|key| key <= wanted.end());
                rows.extend(Some(start..done).filter(|rows| !rows.is_empty()));
            }
            for (&column, out) in columns.iter().zip(&mut *out).filter(|_| !rows.is_empty()) {
                match column {
                    0 => rows.iter().for_each(|rows| out.numbers.extend_from_slice(&keys[rows.clone()])),
                    _ => self.decode(bytes, group, column, &rows, out)?,
                }
            }
            Ok(rows.iter().map(Range::len).sum())
        })
    }

    fn kind(&self, column: usize) -> Read<Kind> {
        let Column { name, kind, is_nested, .. } = &self.columns[column];
        kind.filter(|_| !is_nested).ok_or_else(|| self.fault(&format!("has a column {name} of another type")))
    }

    fn decode(&self, bytes: &Bytes, group: &Group, column: usize, rows: &[Range<usize>], out: &mut Values) -> Read<()> {
        let chunk = &group.chunks[column];
        let mut decoder = Decoder::new(self.kind(column)?, self.columns[column].required, chunk.zstd);
        let wanted = rows.iter().map(Range::len).sum::<usize>();
        out.numbers.reserve(wanted);
        if self.kind(column)? == Kind::Binary {
            // Packed moves shrink by a third at most, so this saves moving them as they grow.
            out.bytes
                .reserve((chunk.bytes.end - chunk.bytes.start) as usize * wanted / group.rows.len().max(1) * 3 / 2);
        }
        // Reads the pages in some bytes, which must hold exactly these rows.
        let mut read_pages = |span: Range<u64>, held: Range<usize>| {
            let (stored, mut first) = (self.get(bytes, span)?, held.start);
            let mut rest = &stored[..];
            while !rest.is_empty() && first <= held.end {
                let page = Page::take(&mut rest)?;
                match page.rows() {
                    Some(count) if first + count <= held.end => decoder.read(&page, first, rows, out)?,
                    Some(_) => {}
                    None => decoder.read_dictionary(&page)?,
                }
                first += page.rows().unwrap_or(0);
            }
            if first == held.end { Ok(()) } else { Err(Error::from(damaged("rows are missing"))) }
        };
        let is_sparse = SPARSE * wanted < group.rows.len();
        let is_paged = !chunk.index.is_empty() && chunk.bytes.end - chunk.bytes.start > PAGED_BYTES;
        if !(is_sparse && is_paged && matches!(bytes, Bytes::Local(_))) {
            return read_pages(chunk.bytes.clone(), 0..group.rows.len());
        }
        let starts = self.page_starts(bytes, chunk, group.rows.len())?;
        let byte = |start: PageStart| chunk.bytes.start + u64::from(start.byte);
        if starts[0].byte > 0 {
            read_pages(chunk.bytes.start..byte(starts[0]), 0..0)?;
        }
        let mut done = 0;
        while let Some(next) = rows.get(rows.partition_point(|rows| rows.end <= done)) {
            let at = starts.partition_point(|start| start.row as usize <= next.start.max(done));
            let Some(&[start, end]) = starts[at - 1..].first_chunk() else { break };
            done = end.row as usize;
            read_pages(byte(start)..byte(end), start.row as usize..done)?;
        }
        Ok(())
    }

    fn page_starts<'a>(&self, bytes: &Bytes, chunk: &'a Chunk, rows: usize) -> Read<&'a [PageStart]> {
        if let Some(starts) = chunk.starts.get() {
            return Ok(starts);
        }
        let starts = starts_of(&self.get(bytes, chunk.index.clone())?, chunk, rows);
        let starts = starts.ok_or_else(|| damaged("a list of pages cannot be decoded"))?;
        Ok(chunk.starts.get_or_init(|| starts))
    }

    fn batch(&self, columns: &[usize], values: Vec<Values>, rows: usize) -> Read<RecordBatch> {
        let (mut fields, mut arrays) = (Vec::new(), Vec::new());
        for (&column, values) in columns.iter().zip(values) {
            let array = values.into_array(self.kind(column)?).filter(|array| array.len() == rows);
            let array = array.ok_or_else(|| self.fault("is damaged: a column is short, or its text is not UTF-8"))?;
            let Column { name, required, .. } = &self.columns[column];
            fields.push(arrow_schema::Field::new(name, array.data_type().clone(), !required));
            arrays.push(array);
        }
        let (schema, options) =
            (arrow_schema::Schema::new(fields), RecordBatchOptions::new().with_row_count(Some(rows)));
        Ok(RecordBatch::try_new_with_options(schema.into(), arrays, &options).expect("columns of their fields' types"))
    }
}

/// Joins ascending rows into ranges.
pub fn ranges(rows: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for row in rows {
        match ranges.last_mut() {
            Some(last) if last.end == row => last.end += 1,
            _ => ranges.push(row..row + 1),
        }
    }
    ranges
}

fn columns_of(schema: &[format::SchemaElement]) -> Vec<Column> {
    let (mut columns, mut outermost, mut inner) = (Vec::new(), None, 0i64);
    for element in schema.iter().skip(1) {
        let is_nested = inner > 0;
        let top = *outermost.insert(outermost.filter(|_| is_nested).unwrap_or(element));
        inner += i64::from(element.num_children.unwrap_or(0).max(0)) - i64::from(is_nested);
        if element.type_.is_some() {
            let required = top.repetition_type == Some(FieldRepetitionType::REQUIRED);
            columns.push(Column { name: top.name.clone(), kind: Kind::of(element), required, is_nested });
        }
    }
    columns
}

fn groups_of(footer: &FileMetaData, columns: usize, size: u64) -> Option<Vec<Group>> {
    let span = |start: i64, length: i64| {
        let (start, length) = (u64::try_from(start).ok()?, u64::try_from(length).ok()?);
        (length <= MAX_BYTES as u64 && start + length <= size).then_some(start..start + length)
    };
    let chunk = |chunk: &format::ColumnChunk| {
        let about = chunk.meta_data.as_ref()?;
        let start = about.dictionary_page_offset.filter(|&start| start > 0).unwrap_or(about.data_page_offset);
        Some(Chunk {
            bytes: span(start, about.total_compressed_size)?,
            index: span(chunk.offset_index_offset.unwrap_or(0), chunk.offset_index_length.unwrap_or(0).into())?,
            starts: OnceLock::new(),
            zstd: about.codec != CompressionCodec::UNCOMPRESSED,
        })
    };
    let keys = |group: &format::RowGroup| {
        let statistics = group.columns.first()?.meta_data.as_ref()?.statistics.as_ref()?;
        let number = |plain: &Vec<u8>| plain.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        Some(number(statistics.min_value.as_ref()?)..=number(statistics.max_value.as_ref()?))
    };
    let mut end = 0;
    let group = |group: &format::RowGroup| {
        let is_sound = (0..=MAX_GROUP_ROWS).contains(&group.num_rows) && group.columns.len() == columns;
        let start = (is_sound && group.total_byte_size <= MAX_BYTES as i64).then_some(end)?;
        end += group.num_rows as usize;
        Some(Group {
            rows: start..end,
            keys: keys(group),
            chunks: group.columns.iter().map(chunk).collect::<Option<_>>()?,
        })
    };
    footer.row_groups.iter().map(group).collect()
}

/// Returns where each page starts, after any dictionary, and where the last one ends.
///
/// The list has no checksum. But its pages must follow each other, and each that is read must have the rows it says.
fn starts_of(index: &[u8], chunk: &Chunk, rows: usize) -> Option<Box<[PageStart]>> {
    let listed = OffsetIndex::read_from_in_protocol(&mut Thrift::new(index, 16 * index.len())).ok()?.page_locations;
    let start = |offset: u64, row: usize| {
        Some(PageStart { byte: offset.checked_sub(chunk.bytes.start)?.try_into().ok()?, row: row.try_into().ok()? })
    };
    let starts = listed.iter().map(|page| start(page.offset as u64, page.first_row_index as usize));
    let starts: Box<[_]> = starts.chain([start(chunk.bytes.end, rows)]).collect::<Option<_>>()?;
    let follow = listed.iter().zip(starts.windows(2)).all(|(page, pair)| {
        pair[0].row < pair[1].row && pair[1].byte.checked_sub(pair[0].byte) == Some(page.compressed_page_size as u32)
    });
    (follow && starts[0].row == 0).then_some(starts)
}
