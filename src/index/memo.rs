//! A cache from short texts to short texts, in which a lookup touches one line of the processor's cache.
//!
//! Analysing text is a lookup for each word, and with a hash map most of its time went to chasing pointers.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

const SLOT_BYTES: usize = 64;
/// It starts small, since a query has few words and every page touched costs a fault.
const FEWEST_SLOTS: usize = 1 << 7;
const MOST_SLOTS: usize = 1 << 17;

/// The lengths of the key and the value, then their bytes.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Slot([u8; SLOT_BYTES]);

#[derive(Default)]
pub struct Memo {
    slots: Vec<Slot>,
    inserted: usize,
}

impl Memo {
    pub fn get(&self, key: &str) -> Option<&[u8]> {
        let (stored, value) = self.slots.get(self.place(key.as_bytes()))?.parts();
        (stored == key.as_bytes()).then_some(value)
    }

    /// A pair that is too long is not kept, and a new one takes the place of any that has its slot.
    pub fn insert(&mut self, key: &str, value: &[u8]) {
        if key.len() + value.len() > SLOT_BYTES - 2 {
            return;
        }
        self.inserted += 1;
        if self.inserted * 2 > self.slots.len() && self.slots.len() < MOST_SLOTS {
            let larger = vec![Slot([0; SLOT_BYTES]); (self.slots.len() * 4).max(FEWEST_SLOTS)];
            for slot in std::mem::replace(&mut self.slots, larger) {
                let place = self.place(slot.parts().0);
                self.slots[place] = slot;
            }
        }
        let place = self.place(key.as_bytes());
        let Slot([key_length, value_length, bytes @ ..]) = &mut self.slots[place];
        (*key_length, *value_length) = (key.len() as u8, value.len() as u8);
        bytes[..key.len()].copy_from_slice(key.as_bytes());
        bytes[key.len()..][..value.len()].copy_from_slice(value);
    }

    fn place(&self, key: &[u8]) -> usize {
        FxBuildHasher.hash_one(key) as usize & self.slots.len().wrapping_sub(1)
    }
}

impl Slot {
    fn parts(&self) -> (&[u8], &[u8]) {
        let [key_length, value_length, bytes @ ..] = &self.0;
        bytes[..usize::from(key_length + value_length)].split_at(usize::from(*key_length))
    }
}
