//! A bound on a model's memory. A small file can claim any count, or use one buffer many times.

use tickwright_core::Result;

use crate::error::error;

const MAX_MODEL_BYTES: u64 = 1 << 30;

pub struct Budget {
    bytes_left: u64,
}

impl Budget {
    pub fn new() -> Self {
        Self { bytes_left: MAX_MODEL_BYTES }
    }

    /// For a decoder that allocates for itself, and takes a limit.
    #[cfg(feature = "draco")]
    pub fn bytes_left(&self) -> u64 {
        self.bytes_left
    }

    /// Takes the room for so many values, before they are allocated. The count then fits a `usize`.
    pub fn spend<T>(&mut self, count: u64) -> Result<usize> {
        let bytes = count.saturating_mul(size_of::<T>() as u64);
        let Some(bytes_left) = self.bytes_left.checked_sub(bytes) else {
            return Err(error!(Limit, "the model would take more than 1 GiB of memory"));
        };
        self.bytes_left = bytes_left;
        Ok(count as usize)
    }
}
