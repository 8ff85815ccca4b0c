//! Small files that only save time.
//! One that is torn, damaged or from another build reads as absent.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

use super::{Git, Sharing, StateFile};

const CHECKSUM_BYTES: usize = 4;

pub struct CacheFile {
    path: PathBuf,
    sharing: Sharing,
}

impl Git {
    /// All of it may be deleted at any moment.
    pub fn cache_dir(&self) -> PathBuf {
        self.state_path(StateFile::Cache)
    }

    pub fn cache_file(&self, name: &str) -> CacheFile {
        CacheFile { path: self.cache_dir().join(name), sharing: self.sharing() }
    }
}

impl CacheFile {
    pub fn read(&self) -> Option<Vec<u8>> {
        let mut bytes = fs::read(&self.path).ok()?;
        let stored = bytes.split_off(bytes.len().checked_sub(CHECKSUM_BYTES)?);
        if stored != checksum(&bytes) {
            return None;
        }
        Some(bytes)
    }

    pub fn write(&self, mut bytes: Vec<u8>) {
        bytes.extend(checksum(&bytes));
        // A cache that is not written costs only time.
        let _ = self.overwrite(&bytes);
    }

    /// The file is not truncated first, which would make some file systems flush it.
    fn overwrite(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.sharing.open(&self.path, fs::File::options().write(true))?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)
    }
}

/// Another build may work things out differently, so the program's own date is part of the sum.
fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    static BUILD: OnceLock<u32> = OnceLock::new();
    let build = BUILD.get_or_init(|| {
        let built = crate::support::process::program_date();
        crc32fast::hash(format!("{} {built:?}", env!("CARGO_PKG_VERSION")).as_bytes())
    });
    let mut sum = crc32fast::Hasher::new_with_initial(*build);
    sum.update(bytes);
    sum.finalize().to_be_bytes()
}
