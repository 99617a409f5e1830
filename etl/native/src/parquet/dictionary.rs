//! Finds the distinct values of a column, for the dictionary encoding.

use crate::parquet::values::Values;

/// Numbers below this are looked up directly.
const DIRECT: usize = 1 << 16;
const FREE: u32 = u32::MAX;

/// Keeps its tables from one column to the next.
#[derive(Default)]
pub struct Dictionary {
    /// Holds, for each distinct value, the index at which it first stands in the column.
    pub firsts: Vec<u32>,
    /// Holds, for each value, its index in `firsts`.
    pub codes: Vec<u32>,
    direct: Vec<u32>,
    hashed: Vec<u32>,
}

impl Dictionary {
    pub fn build(&mut self, values: &Values, is_text: bool) {
        self.firsts.clear();
        self.codes.clear();
        let numbers = &values.numbers;
        if is_text {
            self.by_hash(numbers.len(), |at| hash(values.text(at)), |a, b| values.text(a) == values.text(b));
        } else if numbers.iter().fold(0, |all, number| all | number) < DIRECT as u64 {
            self.directly(numbers);
        } else {
            self.by_hash(numbers.len(), |at| mixed(numbers[at]), |a, b| numbers[a] == numbers[b]);
        }
    }

    fn directly(&mut self, numbers: &[u64]) {
        self.direct.resize(DIRECT, FREE);
        let (direct, firsts) = (&mut self.direct[..DIRECT], &mut self.firsts);
        self.codes.extend(numbers.iter().enumerate().map(|(at, &number)| {
            let code = &mut direct[usize::from(number as u16)];
            if *code == FREE {
                *code = firsts.len() as u32;
                firsts.push(at as u32);
            }
            *code
        }));
        firsts.iter().for_each(|&at| direct[numbers[at as usize] as usize] = FREE);
    }

    fn by_hash(&mut self, count: usize, hash: impl Fn(usize) -> u64, same: impl Fn(usize, usize) -> bool) {
        let size = (2 * count).next_power_of_two();
        self.hashed.clear();
        self.hashed.resize(size, FREE);
        for at in 0..count {
            let mut slot = (hash(at) >> 32) as usize & (size - 1);
            while self.hashed[slot] != FREE && !same(self.firsts[self.hashed[slot] as usize] as usize, at) {
                slot = (slot + 1) & (size - 1);
            }
            if self.hashed[slot] == FREE {
                self.hashed[slot] = self.firsts.len() as u32;
                self.firsts.push(at as u32);
            }
            self.codes.push(self.hashed[slot]);
        }
    }
}

fn mixed(number: u64) -> u64 {
    (number ^ number >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn hash(text: &[u8]) -> u64 {
    let (words, rest) = text.as_chunks::<8>();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    words.iter().fold(mixed(last), |hash, word| mixed(hash ^ u64::from_le_bytes(*word)))
}
