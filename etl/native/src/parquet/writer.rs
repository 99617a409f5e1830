//! Rows to the bytes of a Parquet file. The same rows give the same bytes, however they are handed over.

use crate::parquet::bits::{pack, put_deltas, put_runs, width_of};
use crate::parquet::dictionary::Dictionary;
use crate::parquet::layout::{Encoding, Field, Kind, Layout, group};
use crate::parquet::values::Values;
use crate::{Refusal, Result};
use arrow_array::RecordBatch;
use polars_parquet_format::thrift::protocol::TCompactOutputProtocol as Thrift;
use polars_parquet_format::{self as format, CompressionCodec, PageHeader, PageLocation, PageType};
use std::ops::Range;

const MAGIC: &[u8] = b"PAR1";
const ZSTD_LEVEL: i32 = 1;
/// Some readers cannot unpack wider differences.
const WIDEST_DELTA: u32 = 56;

pub struct Writer {
    layout: Layout,
    /// Holds the rows that wait for their row group to fill.
    pub columns: Vec<Values>,
    waiting: usize,
    groups: Vec<format::RowGroup>,
    /// Holds the pages of each column of each group.
    locations: Vec<Vec<PageLocation>>,
    dictionary: Dictionary,
    pages: Pages,
}

impl Writer {
    pub fn new(layout: Layout) -> Writer {
        let columns = layout.fields.iter().map(|_| Values::default()).collect();
        let (groups, locations, dictionary) = Default::default();
        let compressor = zstd::bulk::Compressor::new(ZSTD_LEVEL).expect("a level that zstd has");
        let pages = Pages { out: MAGIC.to_vec(), taken: 0, body: vec![], compressed: vec![], raw_bytes: 0, compressor };
        Writer { layout, columns, waiting: 0, groups, locations, dictionary, pages }
    }

    /// Adds the batch's columns that the layout names.
    pub fn add(&mut self, batch: &RecordBatch) -> Result<()> {
        let mut done = 0;
        while done < batch.num_rows() {
            let rows = (batch.num_rows() - done).min(self.room());
            for (field, values) in self.layout.fields.iter().zip(&mut self.columns) {
                let column = batch.column_by_name(&field.name);
                let column = column.ok_or_else(|| Refusal(format!("the column {} is missing", field.name)))?;
                values.append(field, &column.slice(done, rows))?;
            }
            self.added(rows);
            done += rows;
        }
        Ok(())
    }

    /// Returns how many more rows the current row group takes.
    pub fn room(&self) -> usize {
        self.layout.group_rows - self.waiting
    }

    /// Counts rows that were put in `columns` directly. There must be room for them.
    pub fn added(&mut self, rows: usize) {
        self.waiting += rows;
        if self.room() == 0 {
            self.write_group();
        }
    }

    pub fn rows(&self) -> usize {
        self.groups.iter().map(|group| group.num_rows as usize).sum::<usize>() + self.waiting
    }

    /// Returns the bytes that were written since the last call.
    pub fn take(&mut self) -> Vec<u8> {
        self.pages.taken += self.pages.out.len();
        std::mem::take(&mut self.pages.out)
    }

    /// Makes room for so many bytes, which saves moving them as they grow.
    pub fn reserve(&mut self, bytes: usize) {
        self.pages.out.reserve(bytes);
    }

    /// Returns the rest of the file, footer included.
    pub fn finish(&mut self) -> Vec<u8> {
        if self.waiting > 0 {
            self.write_group();
        }
        let (num_rows, fields, pages) = (self.rows() as i64, &self.layout.fields, &mut self.pages);
        if fields.iter().any(|field| field.page_rows.is_some()) {
            let chunks = self.groups.iter_mut().flat_map(|group| &mut group.columns);
            for (chunk, page_locations) in chunks.zip(self.locations.drain(..)) {
                let (start, index) = (pages.offset(), format::OffsetIndex::new(page_locations, None));
                index.write_to_out_protocol(&mut Thrift::new(&mut pages.out)).expect("memory takes any bytes");
                chunk.offset_index_offset = Some(start);
                chunk.offset_index_length = Some((pages.offset() - start) as i32);
            }
        }
        let footer = format::FileMetaData {
            version: 2,
            schema: [group("schema", None, fields.len())]
                .into_iter()
                .chain(fields.iter().flat_map(Field::elements))
                .collect(),
            num_rows,
            row_groups: std::mem::take(&mut self.groups),
            key_value_metadata: None,
            created_by: Some("tabiya version 2".into()),
            column_orders: Some(vec![format::ColumnOrder::TYPEORDER(Default::default()); fields.len()]),
            encryption_algorithm: None,
            footer_signing_key_metadata: None,
        };
        let start = pages.out.len();
        footer.write_to_out_protocol(&mut Thrift::new(&mut pages.out)).expect("memory takes any bytes");
        pages.out.extend(((pages.out.len() - start) as u32).to_le_bytes());
        pages.out.extend(MAGIC);
        std::mem::take(&mut pages.out)
    }

    fn write_group(&mut self) {
        let (start, mut chunks, mut raw_bytes) = (self.pages.offset(), Vec::new(), 0);
        for (field, values) in self.layout.fields.iter().zip(&mut self.columns) {
            let (about, locations) =
                Chunk::new(field, values, &mut self.dictionary).write(self.waiting, &mut self.pages);
            raw_bytes += about.total_uncompressed_size;
            chunks.push(format::ColumnChunk::new(None, 0, about, None, None, None, None, None, None));
            self.locations.push(locations);
            values.clear();
        }
        let bytes = self.pages.offset() - start;
        self.groups.push(format::RowGroup::new(chunks, raw_bytes, self.waiting as i64, None, start, bytes, None));
        self.waiting = 0;
    }
}

/// Compresses pages, and appends them with their headers.
struct Pages {
    out: Vec<u8>,
    /// Counts the bytes of the file before `out`.
    taken: usize,
    /// Holds the page that is being made.
    body: Vec<u8>,
    compressed: Vec<u8>,
    /// Counts what the current column's pages would take without compression.
    raw_bytes: usize,
    compressor: zstd::bulk::Compressor<'static>,
}

impl Pages {
    fn offset(&self) -> i64 {
        (self.taken + self.out.len()) as i64
    }

    fn write(&mut self, zstd: bool, describe: impl FnOnce(&mut PageHeader)) {
        if zstd {
            self.compressed.clear();
            self.compressed.reserve(zstd::compress_bound(self.body.len()));
            self.compressor.compress_to_buffer(&self.body, &mut self.compressed).expect("room was made");
        }
        let (stored, start) = (if zstd { &self.compressed } else { &self.body }, self.out.len());
        let (sizes, crc) = ([self.body.len() as i32, stored.len() as i32], crc32fast::hash(stored) as i32);
        let mut header = PageHeader::new(PageType::DATA_PAGE, sizes[0], sizes[1], crc, None, None, None, None);
        describe(&mut header);
        header.write_to_out_protocol(&mut Thrift::new(&mut self.out)).expect("memory takes any bytes");
        self.raw_bytes += self.out.len() - start + self.body.len();
        self.out.extend_from_slice(stored);
        self.body.clear();
    }
}

/// One column of one row group.
struct Chunk<'a> {
    field: &'a Field,
    values: &'a Values,
    dictionary: &'a Dictionary,
    encoding: format::Encoding,
    zstd: bool,
}

impl<'a> Chunk<'a> {
    fn new(field: &'a Field, values: &'a Values, dictionary: &'a mut Dictionary) -> Chunk<'a> {
        let numbers = &values.numbers;
        let (encoding, zstd) = match field.encoding {
            _ if numbers.is_empty() => (format::Encoding::PLAIN, field.zstd),
            Encoding::Plain => (format::Encoding::PLAIN, field.zstd),
            Encoding::Delta if field.kind.is_bytes() => (format::Encoding::DELTA_LENGTH_BYTE_ARRAY, field.zstd),
            Encoding::Delta => (format::Encoding::DELTA_BINARY_PACKED, field.zstd),
            Encoding::Dictionary => {
                dictionary.build(values, field.kind.is_bytes() && values.spelling.is_none());
                (format::Encoding::RLE_DICTIONARY, field.zstd && dictionary.firsts.len() > 1)
            }
            Encoding::Sorted => {
                let steps = || numbers.iter().zip(&numbers[1..]).map(|(before, key)| key.wrapping_sub(*before));
                let is_narrow = width_of(steps().fold(0, |all, step| all | step)) <= WIDEST_DELTA;
                match is_narrow && 2 * steps().filter(|&step| step != 0).count() > numbers.len() {
                    true => (format::Encoding::DELTA_BINARY_PACKED, false),
                    false => (format::Encoding::PLAIN, true),
                }
            }
        };
        Chunk { field, values, dictionary, encoding, zstd }
    }

    fn write(&self, rows: usize, pages: &mut Pages) -> (format::ColumnMetaData, Vec<PageLocation>) {
        let (field, levels, start) = (self.field, &self.values.levels, pages.offset());
        let (has_dictionary, rle) = (self.encoding == format::Encoding::RLE_DICTIONARY, format::Encoding::RLE);
        let mut encodings = vec![self.encoding, rle];
        pages.raw_bytes = 0;
        if has_dictionary {
            let firsts = &self.dictionary.firsts;
            self.put_plain(firsts.iter().map(|&at| at as usize), &mut pages.body);
            pages.write(self.zstd, |header| {
                header.type_ = PageType::DICTIONARY_PAGE;
                header.dictionary_page_header =
                    Some(format::DictionaryPageHeader::new(firsts.len() as i32, format::Encoding::PLAIN, None));
            });
            encodings.push(format::Encoding::PLAIN);
        }
        // Lists have one page, so that elsewhere a row is a level.
        let slots = levels.len().max(rows);
        let page_slots = field.page_rows.filter(|_| !field.is_list).unwrap_or(slots);
        let (mut locations, mut done) = (Vec::new(), 0);
        for first in (0..slots).step_by(page_slots) {
            let page = first..slots.min(first + page_slots);
            let mut present = page.len();
            if field.is_list {
                put_levels(&self.values.repetitions, 1, &mut pages.body);
            }
            if !field.required {
                put_levels(&levels[page.clone()], field.max_level(), &mut pages.body);
                present = levels[page.clone()].iter().filter(|&&level| level == field.max_level()).count();
            }
            self.put(done..done + present, &mut pages.body);
            done += present;
            let (offset, about) =
                (pages.offset(), format::DataPageHeader::new(page.len() as i32, self.encoding, rle, rle, None));
            pages.write(self.zstd, |header| header.data_page_header = Some(about));
            locations.push(PageLocation::new(offset, (pages.offset() - offset) as i32, first as i64));
        }
        let about = format::ColumnMetaData {
            type_: field.kind.physical(),
            encodings,
            path_in_schema: field.elements().into_iter().map(|element| element.name).collect(),
            codec: if self.zstd { CompressionCodec::ZSTD } else { CompressionCodec::UNCOMPRESSED },
            num_values: slots as i64,
            total_uncompressed_size: pages.raw_bytes as i64,
            total_compressed_size: pages.offset() - start,
            key_value_metadata: None,
            data_page_offset: locations[0].offset,
            index_page_offset: None,
            dictionary_page_offset: has_dictionary.then_some(start),
            statistics: field.statistics.then(|| self.statistics(slots)),
            encoding_stats: None,
            bloom_filter_offset: None,
            bloom_filter_length: None,
            size_statistics: None,
        };
        (about, locations)
    }

    fn put(&self, some: Range<usize>, out: &mut Vec<u8>) {
        let values = self.values;
        match self.encoding {
            format::Encoding::DELTA_BINARY_PACKED => put_deltas(&values.numbers[some], self.field.kind.bits(), out),
            format::Encoding::DELTA_LENGTH_BYTE_ARRAY => {
                put_deltas(&some.clone().map(|at| values.text(at).len() as u64).collect::<Vec<_>>(), 32, out);
                out.extend_from_slice(&values.bytes[values.start(some.start)..values.start(some.end)]);
            }
            format::Encoding::RLE_DICTIONARY => {
                let width = width_of(self.dictionary.firsts.len() as u64 - 1).max(1);
                // zstd codes whole bytes, so it gains most where no code straddles two.
                let width = if self.zstd && width < 8 { width.next_power_of_two() } else { width };
                out.push(width as u8);
                put_runs(&self.dictionary.codes[some], width, out);
            }
            _ if self.field.kind == Kind::Bool => pack(&values.numbers[some], 1, 8, out),
            _ => self.put_plain(some, out),
        }
    }

    fn put_plain(&self, indices: impl Iterator<Item = usize>, out: &mut Vec<u8>) {
        let (values, kind) = (self.values, self.field.kind);
        match &values.spelling {
            Some(spell) => indices.for_each(|at| with_length(out, |out| spell(values.numbers[at], out))),
            None if kind.is_bytes() => indices.for_each(|at| with_length(out, |out| out.extend(values.text(at)))),
            None if kind.bits() == 64 => indices.for_each(|at| out.extend(values.numbers[at].to_le_bytes())),
            None => indices.for_each(|at| out.extend((values.numbers[at] as u32).to_le_bytes())),
        }
    }

    /// Returns the range of a column of texts or of unsigned numbers.
    fn statistics(&self, slots: usize) -> format::Statistics {
        let (values, kind) = (self.values, self.field.kind);
        let [least, greatest] = if kind.is_bytes() {
            let texts = || (0..values.numbers.len()).map(|at| values.text(at));
            [texts().min(), texts().max()].map(|text| text.map(<[u8]>::to_vec))
        } else {
            let plain = |number: &u64| number.to_le_bytes()[..kind.bits() as usize / 8].to_vec();
            [values.numbers.iter().min(), values.numbers.iter().max()].map(|number| number.map(plain))
        };
        format::Statistics::new(None, None, (slots - values.numbers.len()) as i64, None, greatest, least, None, None)
    }
}

fn with_length(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len() + 4;
    out.extend([0; 4]);
    write(out);
    let length = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

fn put_levels(levels: &[u8], greatest: u8, out: &mut Vec<u8>) {
    with_length(out, |out| put_runs(levels, width_of(greatest.into()), out));
}
