//! Packs a run of integers that change smoothly: each is predicted from those before it, and the miss is Rice-coded.

/// A quotient this large is written as a plain 32-bit miss instead, so that one jump costs little.
const ESCAPE: u32 = 16;
/// The highest order of prediction: from the last value, velocity and acceleration. Order 0 marks a constant run.
const MAX_ORDER: usize = 3;

/// Appends bits to bytes, lowest bit first.
pub struct BitWriter<'a> {
    bytes: &'a mut Vec<u8>,
    pending: u64,
    count: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> BitWriter<'a> {
        BitWriter { bytes, pending: 0, count: 0 }
    }

    fn put(&mut self, value: u32, bits: u32) {
        self.pending |= (u64::from(value) & ((1 << bits) - 1)) << self.count;
        self.count += bits;
        while self.count >= 8 {
            self.bytes.push(self.pending as u8);
            self.pending >>= 8;
            self.count -= 8;
        }
    }

    /// Pads the last byte with zeros.
    pub fn finish(mut self) {
        self.put(0, 7);
    }

    /// Writes a run, which must not be empty, with whichever predictor misses least.
    pub fn put_run(&mut self, values: &[i32]) {
        let first = zigzag(values[0]);
        let first_bits = u32::BITS - first.leading_zeros();
        self.put(first_bits, 6);
        self.put(first, first_bits);
        if values.iter().all(|&value| value == values[0]) {
            return self.put(0, 2);
        }
        let misses =
            |order| (1..values.len()).map(move |at| zigzag(values[at].wrapping_sub(predict(&values[..at], order))));
        // Bit lengths, not sizes, so that one jump does not decide for the whole run.
        let total_bits = |order| misses(order).map(|miss| u32::BITS - miss.leading_zeros()).sum::<u32>();
        let (bits, order) = (1..=MAX_ORDER).map(|order| (total_bits(order), order)).min().unwrap_or((0, 1));
        let typical = (bits / (values.len() as u32 - 1)).min(30);
        let cost = |shift: u32| misses(order).map(|miss| code_bits(miss, shift)).sum::<u32>();
        let shift = (typical.saturating_sub(1)..=typical + 1).min_by_key(|&shift| cost(shift)).unwrap_or(typical);
        self.put(order as u32, 2);
        self.put(shift, 5);
        for miss in misses(order) {
            match miss >> shift {
                quotient @ ..ESCAPE => {
                    self.put(1 << quotient, quotient + 1);
                    self.put(miss, shift);
                }
                _ => {
                    self.put(0, ESCAPE);
                    self.put(miss, 32);
                }
            }
        }
    }
}

/// Reads what [`BitWriter`] wrote.
pub struct BitReader<'a> {
    bytes: std::slice::Iter<'a, u8>,
    pending: u64,
    count: u32,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> BitReader<'a> {
        BitReader { bytes: bytes.iter(), pending: 0, count: 0 }
    }

    fn refill(&mut self) {
        while self.count <= 56
            && let Some(&byte) = self.bytes.next()
        {
            self.pending |= u64::from(byte) << self.count;
            self.count += 8;
        }
    }

    fn take(&mut self, bits: u32) -> Option<u32> {
        self.refill();
        self.count = self.count.checked_sub(bits)?;
        let value = self.pending & ((1 << bits) - 1);
        self.pending >>= bits;
        Some(value as u32)
    }

    /// Fills `values`, which must not be empty. Gives `None` if the bits run out or make no sense.
    pub fn take_run(&mut self, values: &mut [i32]) -> Option<()> {
        let first_bits = self.take(6).filter(|&bits| bits <= 32)?;
        values.fill(unzigzag(self.take(first_bits)?));
        let order = self.take(2)? as usize;
        if order == 0 {
            return Some(());
        }
        let shift = self.take(5)?;
        for at in 1..values.len() {
            self.refill();
            let miss = match self.pending.trailing_zeros() {
                quotient @ ..ESCAPE => {
                    self.take(quotient + 1).and_then(|_| Some(quotient << shift | self.take(shift)?))
                }
                _ => self.take(ESCAPE).and_then(|_| self.take(32)),
            };
            values[at] = predict(&values[..at], order).wrapping_add(unzigzag(miss?));
        }
        Some(())
    }
}

/// The next value if the last `order` of `past` (or as many as there are) lie on a polynomial.
fn predict(past: &[i32], order: usize) -> i32 {
    match past[past.len().saturating_sub(order)..] {
        [a, b, c] => c.wrapping_sub(b).wrapping_mul(3).wrapping_add(a),
        [b, c] => c.wrapping_mul(2).wrapping_sub(b),
        [c] => c,
        _ => 0,
    }
}

fn code_bits(miss: u32, shift: u32) -> u32 {
    if miss >> shift < ESCAPE { (miss >> shift) + 1 + shift } else { ESCAPE + 32 }
}

fn zigzag(value: i32) -> u32 {
    (value << 1 ^ value >> 31) as u32
}

fn unzigzag(code: u32) -> i32 {
    (code >> 1) as i32 ^ -((code & 1) as i32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn any_run_comes_back_exactly(values in prop::collection::vec(prop_oneof![-3..3, any::<i32>()], 1..80)) {
            let mut bytes = Vec::new();
            let mut writer = BitWriter::new(&mut bytes);
            writer.put_run(&values);
            writer.finish();
            let mut decoded = vec![0; values.len()];
            prop_assert!(BitReader::new(&bytes).take_run(&mut decoded).is_some());
            prop_assert_eq!(decoded, values);
        }
    }
}
