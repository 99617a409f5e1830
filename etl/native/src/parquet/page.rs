//! Checks and decodes the pages of one flat column. Only the rows that are asked for are made into values.

use crate::parquet::bits::{only_level, take_deltas, take_runs, unpack};
use crate::parquet::layout::Kind;
use crate::parquet::values::Values;
use crate::{Refusal, Result};
use polars_parquet_format::thrift::protocol::TCompactInputProtocol as Thrift;
use polars_parquet_format::{Encoding, PageHeader, PageType};
use std::cell::RefCell;
use std::ops::Range;

/// No page, and no column of a row group, may decode to more than this.
pub const MAX_BYTES: usize = 256 << 20;
const MAX_HEADER_BYTES: usize = 1 << 16;

pub fn damaged(fault: &str) -> Refusal {
    Refusal(fault.into())
}

pub struct Page<'a> {
    header: PageHeader,
    stored: &'a [u8],
}

impl<'a> Page<'a> {
    /// Takes a page off the front of `bytes`.
    pub fn take(bytes: &mut &'a [u8]) -> Result<Page<'a>> {
        let header = PageHeader::read_from_in_protocol(&mut Thrift::new(&mut *bytes, MAX_HEADER_BYTES)).ok();
        let page = header.and_then(|header| {
            Some(Page { stored: bytes.split_off(..usize::try_from(header.compressed_page_size).ok()?)?, header })
        });
        page.ok_or_else(|| damaged("a page has no header"))
    }

    /// Returns the rows of a page of data. A dictionary has none.
    pub fn rows(&self) -> Option<usize> {
        let about = self.header.data_page_header.as_ref().filter(|_| self.header.type_ == PageType::DATA_PAGE);
        about.map(|about| about.num_values.max(0) as usize)
    }

    pub fn check(&self) -> Result<()> {
        match self.header.crc == Some(crc32fast::hash(self.stored) as i32) {
            true => Ok(()),
            false => Err(damaged("a page fails its checksum")),
        }
    }

    fn body<'b>(&'b self, zstd: bool, buffer: &'b mut Vec<u8>) -> Result<&'b [u8]> {
        thread_local!(static ZSTD: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default());
        self.check()?;
        if !zstd {
            return Ok(self.stored);
        }
        buffer.clear();
        buffer.reserve((self.header.uncompressed_page_size.max(0) as usize).min(MAX_BYTES));
        let decompressed = ZSTD.with_borrow_mut(|zstd| zstd.decompress_to_buffer(self.stored, buffer));
        decompressed.map(|_| &buffer[..]).map_err(|_| damaged("a page cannot be decompressed"))
    }
}

/// Decodes the pages of one column of one row group.
///
/// Within it a text is a number too: where it starts in its page, shifted up by 32 bits, and where it ends.
pub struct Decoder {
    kind: Kind,
    required: bool,
    zstd: bool,
    dictionary: Vec<u64>,
    dictionary_body: Vec<u8>,
    numbers: Vec<u64>,
    levels: Vec<u64>,
}

impl Decoder {
    pub fn new(kind: Kind, required: bool, zstd: bool) -> Decoder {
        let (dictionary, dictionary_body, numbers, levels) = Default::default();
        Decoder { kind, required, zstd, dictionary, dictionary_body, numbers, levels }
    }

    pub fn read_dictionary(&mut self, page: &Page) -> Result<()> {
        let mut buffer = Vec::new();
        self.dictionary_body = page.body(self.zstd, &mut buffer)?.to_vec();
        self.dictionary.clear();
        let count = page.header.dictionary_page_header.as_ref().map(|about| about.num_values.max(0) as usize);
        count
            .and_then(|count| plain(self.kind, &self.dictionary_body, 0..count, &mut self.dictionary))
            .ok_or_else(|| damaged("a dictionary cannot be decoded"))
    }

    /// Appends the wanted rows, in ascending ranges, that are in a page which starts at the row `first`.
    pub fn read(&mut self, page: &Page, first: usize, wanted: &[Range<usize>], out: &mut Values) -> Result<()> {
        thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());
        let end = first + page.rows().unwrap_or(0);
        let wanted = &wanted[wanted.partition_point(|rows| rows.end <= first)..];
        let within = |rows: &Range<usize>| rows.start.max(first) - first..rows.end.min(end) - first;
        let wanted: Vec<_> = wanted.iter().take_while(|rows| rows.start < end).map(within).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        BUFFER.with_borrow_mut(|buffer| {
            let decoded = self.decode(page, page.body(self.zstd, buffer)?, &wanted, out);
            decoded.ok_or_else(|| damaged("a page cannot be decoded"))
        })
    }

    fn decode(&mut self, page: &Page, mut body: &[u8], wanted: &[Range<usize>], out: &mut Values) -> Option<()> {
        let (rows, encoding) = (page.rows()?, page.header.data_page_header.as_ref()?.encoding);
        let wanted_rows: usize = wanted.iter().map(Range::len).sum();
        // With nulls, `levels` becomes the number of values before each row, and after the last.
        self.levels.clear();
        if !self.required {
            let length = u32::from_le_bytes(*body.split_off(..4)?.first_chunk()?);
            let levels = body.split_off(..length as usize)?;
            match only_level(levels, rows) {
                Some(1) => {}
                Some(0) => {
                    out.levels.resize(out.levels.len() + wanted_rows, 0);
                    return Some(());
                }
                _ => {
                    self.levels.push(0);
                    take_runs(levels, 1, 0..rows, &mut self.levels)?;
                    (1..=rows).for_each(|row| self.levels[row] = self.levels[row - 1] + (self.levels[row] & 1));
                }
            }
        }
        let levels = &self.levels;
        let before = |row: usize| levels.get(row).map_or(row, |&values| values as usize);
        let needed = before(wanted[0].start)..before(wanted[wanted.len() - 1].end);
        let (numbers, mut skipped, mut texts) = (&mut self.numbers, needed.start, body);
        numbers.clear();
        match encoding {
            _ if needed.is_empty() => {}
            // A flipped bit in a header, which has no checksum, must not make plain numbers of coded ones.
            Encoding::PLAIN if self.kind.is_bytes() || is_plain(self.kind, body, before(rows)) => {
                plain(self.kind, body, needed, numbers)?
            }
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY => {
                take_runs(body.get(1..)?, body[0].into(), needed, numbers)?;
                for number in numbers.iter_mut() {
                    *number = *self.dictionary.get(*number as usize)?;
                }
                texts = &self.dictionary_body;
            }
            Encoding::DELTA_BINARY_PACKED if !self.kind.is_bytes() => {
                take_deltas(body, before(rows), needed.end, numbers)?;
                skipped = 0;
            }
            Encoding::DELTA_LENGTH_BYTE_ARRAY if self.kind.is_bytes() => {
                texts = take_deltas(body, before(rows), before(rows), numbers)?;
                let mut end = 0;
                for number in numbers.iter_mut() {
                    let start = end;
                    end = (start + u64::from(*number as u32)).min(u32::MAX.into());
                    *number = start << 32 | end;
                }
                skipped = 0;
            }
            _ => return None,
        }
        if levels.is_empty() && !self.required {
            out.levels.resize(out.levels.len() + wanted_rows, 1);
        }
        for rows in wanted {
            if !levels.is_empty() {
                out.levels.extend(rows.clone().map(|row| (levels[row + 1] - levels[row]) as u8));
            }
            let some = numbers.get(before(rows.start) - skipped..before(rows.end) - skipped)?;
            match some {
                [number] if !self.kind.is_bytes() => out.numbers.push(*number),
                _ if !self.kind.is_bytes() => out.numbers.extend_from_slice(some),
                [first, .., last] if encoding == Encoding::DELTA_LENGTH_BYTE_ARRAY => {
                    let (start, base) = (first >> 32, out.bytes.len() as u64);
                    out.bytes.extend_from_slice(texts.get(start as usize..*last as u32 as usize)?);
                    out.numbers.extend(some.iter().map(|&text| base + u64::from(text as u32) - start));
                }
                _ => {
                    for &text in some {
                        out.bytes.extend_from_slice(texts.get((text >> 32) as usize..text as u32 as usize)?);
                        out.numbers.push(Some(out.bytes.len()).filter(|&end| end <= MAX_BYTES)? as u64);
                    }
                }
            }
        }
        (out.bytes.len() <= MAX_BYTES).then_some(())
    }
}

fn is_plain(kind: Kind, body: &[u8], count: usize) -> bool {
    body.len() == (count * kind.bits() as usize).div_ceil(8)
}

fn plain(kind: Kind, body: &[u8], wanted: Range<usize>, out: &mut Vec<u64>) -> Option<()> {
    if kind.is_bytes() {
        let mut end = 0;
        for index in 0..wanted.end {
            let start = end + 4;
            end = start + u32::from_le_bytes(*body.get(end..)?.first_chunk()?) as usize;
            out.extend((index >= wanted.start).then_some((start as u64) << 32 | end as u64));
        }
        return (end <= body.len()).then_some(());
    }
    if kind.bits() < 64 {
        return unpack(body, kind.bits(), wanted, out);
    }
    out.extend(body.as_chunks().0.get(wanted)?.iter().map(|&bytes| u64::from_le_bytes(bytes)));
    Some(())
}
