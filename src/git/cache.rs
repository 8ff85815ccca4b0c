//! Small files that only save time.
//! One that is torn, damaged or from another build reads as absent.

use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::{Git, Sharing};

pub struct CacheFile(PathBuf, Sharing);

impl Git {
    /// All of it may be deleted at any moment.
    pub fn cache_dir(&self) -> PathBuf {
        self.state_dir().join("cache")
    }

    pub fn cache_file(&self, name: &str) -> CacheFile {
        CacheFile(self.cache_dir().join(name), self.sharing())
    }
}

impl CacheFile {
    pub fn read(&self) -> Option<Vec<u8>> {
        let mut bytes = fs::read(&self.0).ok()?;
        let stored = bytes.split_off(bytes.len().checked_sub(4)?);
        (stored == checksum(&bytes)).then_some(bytes)
    }

    pub fn write(&self, mut bytes: Vec<u8>) {
        let path = &self.0;
        bytes.extend(checksum(&bytes));
        // Not truncated first, which would make some file systems flush it.
        let write = || {
            let mut file = self.1.open(path, fs::File::options().write(true))?;
            std::io::Write::write_all(&mut file, &bytes)
                .and_then(|()| file.set_len(bytes.len() as u64))
        };
        // A cache that is not written costs only time.
        let _ = write();
    }
}

/// Another build may work things out differently, so the program's own date is part of the sum.
fn checksum(bytes: &[u8]) -> [u8; 4] {
    static BUILD: OnceLock<u32> = OnceLock::new();
    let build = BUILD.get_or_init(|| {
        let built = std::env::current_exe().and_then(|program| program.metadata()?.modified()).ok();
        crc32fast::hash(format!("{} {built:?}", env!("CARGO_PKG_VERSION")).as_bytes())
    });
    let mut sum = crc32fast::Hasher::new_with_initial(*build);
    sum.update(bytes);
    sum.finalize().to_be_bytes()
}
