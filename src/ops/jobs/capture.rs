//! Reading what a model's command prints, up to a limit.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A process that has left the command's group may hold the pipe open for good.
const TIME_TO_DRAIN: Duration = Duration::from_secs(2);
const CHUNK: usize = 64 << 10;

pub struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    limit: u64,
    /// Nothing is sent on it. It closes when the reading ends.
    reading: Receiver<()>,
}

impl Capture {
    /// Reads on a thread of its own, and closes the pipe one byte past the limit.
    pub fn start(pipe: Option<impl Read + Send + 'static>, limit: u64) -> io::Result<Self> {
        let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?.take(limit + 1);
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&bytes);
        let (sender, reading) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let _open_while_reading = sender;
            let mut chunk = vec![0; CHUNK];
            loop {
                match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => return,
                    Ok(length) => locked(&shared).extend_from_slice(&chunk[..length]),
                }
            }
        })?;
        Ok(Self { bytes, limit, reading })
    }

    pub fn overflows(&self) -> bool {
        locked(&self.bytes).len() as u64 > self.limit
    }

    /// What the command printed, once it has ended.
    pub fn finish(&self) -> String {
        let _ = self.reading.recv_timeout(TIME_TO_DRAIN);
        String::from_utf8_lossy(&locked(&self.bytes)).into_owned()
    }
}

fn locked(bytes: &Mutex<Vec<u8>>) -> MutexGuard<'_, Vec<u8>> {
    bytes.lock().unwrap_or_else(PoisonError::into_inner)
}
