//! Parquet's two ways to pack numbers: runs mixed with bit-packed groups, and bit-packed differences.
//!
//! A reader returns `None` for bytes that stop short or contradict themselves.

use std::ops::Range;

const BLOCK: usize = 128;
const MINIBLOCK: usize = 32;
/// A run of equal values is written as such from this many on.
const LEAST_RUN: usize = 32;

pub fn width_of(greatest: u64) -> u32 {
    u64::BITS - greatest.leading_zeros()
}

fn put_varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|&byte| byte < 0x80)? + 1;
    Some(bytes.split_off(..length)?.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
}

fn put_signed(value: i64, out: &mut Vec<u8>) {
    put_varint((value << 1 ^ value >> 63) as u64, out);
}

fn take_signed(bytes: &mut &[u8]) -> Option<u64> {
    take_varint(bytes).map(|value| value >> 1 ^ (value & 1).wrapping_neg())
}

/// Appends values of `width` bits each, and then zeros up to a multiple of `unit` values.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn pack<T: Copy + Into<u64>>(values: &[T], width: u32, unit: usize, out: &mut Vec<u8>) {
    let (start, length) = (out.len(), values.len().next_multiple_of(unit) * width as usize / 8);
    if width == 8 {
        out.extend(values.iter().map(|&value| value.into() as u8));
    } else if width > 0 && width < 8 {
        // Eight values make whole bytes.
        let word = |eight: &[T]| (0..).zip(eight).fold(0, |word, (at, &value)| word | value.into() << (at * width));
        out.resize(start + length + 8, 0);
        let (eights, rest) = values.as_chunks::<8>();
        for (at, word) in
            (start..).step_by(width as usize).zip(eights.iter().map(|eight| word(eight)).chain([word(rest)]))
        {
            out[at..at + 8].copy_from_slice(&word.to_le_bytes());
        }
    } else if width > 0 {
        out.resize(start + length + 8, 0);
        let (room, mut at, mut waiting, mut bits) = (&mut out[start..], 0, 0u64, 0);
        // Each step stores eight bytes and keeps those that are whole, so that nothing branches.
        let mut put = |value: u64, width: u32| {
            waiting |= value << bits;
            bits += width;
            room[at..at + 8].copy_from_slice(&waiting.to_le_bytes());
            at += bits as usize / 8;
            waiting >>= bits & !7;
            bits &= 7;
        };
        if width <= 56 {
            values.iter().for_each(|&value| put(value.into(), width));
        } else {
            for &value in values {
                put(value.into() & 0xffff_ffff, 32);
                put(value.into() >> 32, width - 32);
            }
        }
    }
    out.resize(start + length, 0);
}

/// Appends some of the values that `bytes` start with, each of `width` bits.
#[inline(always)]
pub fn unpack(bytes: &[u8], width: u32, wanted: Range<usize>, out: &mut Vec<u64>) -> Option<()> {
    let (mask, width) = (u64::MAX.checked_shr(64u32.checked_sub(width)?).unwrap_or(0), width as usize);
    let end = (wanted.end * width).div_ceil(8);
    if end + 8 <= bytes.len() && width <= 56 {
        let at = |bit: usize| u64::from_le_bytes(*bytes[bit / 8..].first_chunk().expect("room")) >> (bit % 8) & mask;
        out.extend(wanted.map(|index| at(index * width)));
        return Some(());
    }
    let bytes = bytes.get(..end.max(bytes.len()))?;
    out.extend(wanted.map(|index| {
        let rest = &bytes[index * width / 8..];
        let window = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        (u128::from_le_bytes(window) >> (index * width % 8)) as u64 & mask
    }));
    Some(())
}

/// Appends values as runs where many are equal, and bit-packed elsewhere.
pub fn put_runs<T: Copy + Into<u64> + PartialEq>(values: &[T], width: u32, out: &mut Vec<u8>) {
    let packed = |some: &[T], out: &mut Vec<u8>| {
        if !some.is_empty() {
            put_varint((some.len().div_ceil(8) << 1 | 1) as u64, out);
            pack(some, width, 8, out);
        }
    };
    let (mut done, mut at) = (0, 0);
    while at < values.len() {
        let same = |some: &[T]| some.iter().fold(true, |same, value| same & (*value == values[at]));
        let run: usize = values[at..].chunks(LEAST_RUN).take_while(|some| same(some)).map(<[T]>::len).sum();
        if run > 0 {
            packed(&values[done..at], out);
            put_varint((run << 1) as u64, out);
            out.extend_from_slice(&values[at].into().to_le_bytes()[..width.div_ceil(8) as usize]);
            done = at + run;
        }
        at += run.max(LEAST_RUN);
    }
    packed(&values[done..], out);
}

/// Returns the level of a page's `count` rows if one run covers them, as it does where all are null or none is.
pub fn only_level(mut bytes: &[u8], count: usize) -> Option<u8> {
    take_varint(&mut bytes).filter(|head| head & 1 == 0 && head >> 1 >= count as u64)?;
    bytes.first().copied()
}

/// Appends some of the values that [`put_runs`] wrote.
pub fn take_runs(mut bytes: &[u8], width: u32, wanted: Range<usize>, out: &mut Vec<u64>) -> Option<()> {
    let mut at = 0;
    while at < wanted.end {
        let head = u32::try_from(take_varint(&mut bytes)?).ok().filter(|_| width <= 32)? as usize;
        let count = if head & 1 == 1 { head / 2 * 8 } else { head / 2 };
        let taken = wanted.start.saturating_sub(at).min(count)..(wanted.end - at).min(count);
        if head & 1 == 1 {
            unpack(bytes, width, taken, out)?;
            bytes = bytes.get(count / 8 * width as usize..).unwrap_or_default();
        } else {
            let value = bytes.split_off(..width.div_ceil(8) as usize)?;
            let value = value.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
            out.resize(out.len() + taken.len(), value);
        }
        at += count;
    }
    Some(())
}

/// Appends numbers of 32 or 64 `bits` as their differences.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn put_deltas(values: &[u64], bits: u32, out: &mut Vec<u8>) {
    let signed = |value: u64| (value << (64 - bits)) as i64 >> (64 - bits);
    [BLOCK, BLOCK / MINIBLOCK, values.len()].into_iter().for_each(|number| put_varint(number as u64, out));
    put_signed(signed(values.first().copied().unwrap_or(0)), out);
    let mut deltas = [0; BLOCK];
    for (before, block) in values.chunks(BLOCK).zip(values.get(1..).unwrap_or_default().chunks(BLOCK)) {
        let deltas = &mut deltas[..block.len()];
        for ((delta, value), before) in deltas.iter_mut().zip(block).zip(before) {
            *delta = signed(value.wrapping_sub(*before)) as u64;
        }
        let least = deltas.iter().map(|&delta| delta as i64).min().unwrap_or(0);
        deltas.iter_mut().for_each(|delta| *delta = delta.wrapping_sub(least as u64));
        put_signed(least, out);
        let widths = out.len();
        out.extend([0; BLOCK / MINIBLOCK]);
        for (index, some) in deltas.chunks(MINIBLOCK).enumerate() {
            let width = width_of(some.iter().fold(0, |all, delta| all | delta));
            out[widths + index] = width as u8;
            pack(some, width, MINIBLOCK, out);
        }
    }
}

/// Replaces `out` with at least the first `wanted` of the `count` numbers that [`put_deltas`] wrote.
///
/// Of 32-bit numbers only the low half is right. If all were wanted, it returns the bytes after them.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn take_deltas<'a>(mut bytes: &'a [u8], count: usize, wanted: usize, out: &mut Vec<u64>) -> Option<&'a [u8]> {
    let [block, miniblocks, stated] = [(); 3].map(|()| take_varint(&mut bytes).map(|number| number as usize));
    let size = block?.checked_div(miniblocks?).filter(|size| size % 8 == 0 && (8..=1 << 16).contains(size))?;
    let mut last = take_signed(&mut bytes).filter(|_| stated == Some(count))?;
    out.clear();
    out.extend((count > 0).then_some(last));
    while out.len() < wanted {
        let least = take_signed(&mut bytes)?;
        for &width in bytes.split_off(..miniblocks?)? {
            let start = out.len();
            if start < wanted {
                unpack(bytes, width.into(), 0..size.min(count - start), out)?;
                bytes = bytes.get(size / 8 * usize::from(width)..)?;
                for value in &mut out[start..] {
                    last = last.wrapping_add(least).wrapping_add(*value);
                    *value = last;
                }
            }
        }
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::Random;

    #[test]
    fn the_formats_own_example_is_packed_as_it_says() {
        let mut packed = Vec::new();
        pack(&[0u8, 1, 2, 3, 4, 5, 6, 7], 3, 8, &mut packed);
        assert_eq!(packed, [0b1000_1000, 0b1100_0110, 0b1111_1010]);
    }

    #[test]
    fn numbers_of_every_width_come_back() {
        let mut random = Random(1);
        for width in 0..=64 {
            let mut values: Vec<_> = (0..300).map(|_| random.number().checked_shr(64 - width).unwrap_or(0)).collect();
            let repeated = values[0];
            values[70..200].fill(repeated);
            let (mut bytes, mut read) = (Vec::new(), Vec::new());
            put_deltas(&values, 64, &mut bytes);
            assert_eq!(take_deltas(&bytes, 300, 300, &mut read), Some(&[][..]));
            assert_eq!(read, values);
            if width <= 32 {
                (bytes, read) = (Vec::new(), Vec::new());
                put_runs(&values, width, &mut bytes);
                take_runs(&bytes, width, 33..299, &mut read).unwrap();
                assert_eq!(read, values[33..299]);
            }
        }
    }
}
