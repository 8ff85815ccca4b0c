//! The model's two files: where they are kept, and what they must hold.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Error, Result};
use crate::step::Step;
use crate::support::files::{self, OnPath};
use crate::support::text::file_name;
use crate::support::user_data;

pub const MODEL_NAME: &str = "all-MiniLM-L6-v2";
const HUB: &str = "https://huggingface.co";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";

pub struct ModelFile {
    /// In the model's repository on the hub.
    path: &'static str,
    pub bytes: u64,
    blake3: &'static str,
}

pub const WEIGHTS: ModelFile = ModelFile {
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    blake3: "5cc64684f474bc626dd9aa32a50e54653de2274fdd02801a2381b56ba1aaa7a7",
};
pub const TOKENIZER: ModelFile = ModelFile {
    path: "tokenizer.json",
    bytes: 711_661,
    blake3: "43e7f76ab347da19c09233073ccddd0e4d07eb8070ced05f89569bc43a1bad9e",
};
/// The weights come last, since their presence says that the model is installed.
pub const ALL: [ModelFile; 2] = [TOKENIZER, WEIGHTS];

pub fn directory() -> Result<PathBuf> {
    Ok(user_data::directory()?.join("models").join(MODEL_NAME))
}

/// Changes when either file does. `None` if the model is not installed.
pub fn stamp() -> Option<[Option<SystemTime>; 2]> {
    let modified = |file: &ModelFile| file.installed().ok()?.metadata().ok()?.modified().ok();
    Some([Some(modified(&WEIGHTS)?), modified(&TOKENIZER)])
}

impl ModelFile {
    fn name(&self) -> &str {
        file_name(self.path)
    }

    fn installed(&self) -> Result<PathBuf> {
        Ok(directory()?.join(self.name()))
    }

    /// The path of the installed file, if every byte of it is right.
    pub fn checked(&self) -> Result<PathBuf> {
        let path = self.installed()?;
        self.check(&path).map_err(|cause| {
            Error::input(format!("the model is damaged: {cause}"))
                .with_steps("{} mends it", [Step::Run("embeddings install".into())])
        })?;
        Ok(path)
    }

    /// The same for a search, which cannot afford to hash a file that has not changed since.
    #[cfg(feature = "embeddings")]
    pub fn checked_once(&self) -> Result<PathBuf> {
        let path = self.installed()?;
        let record = path.with_extension("checked");
        let state = path.metadata().map(|file| format!("{} {:?}", file.len(), file.modified()));
        let Ok(state) = state else { return self.checked() };
        if !std::fs::read(&record).is_ok_and(|recorded| recorded == state.as_bytes()) {
            self.checked()?;
            // Without the record, the next search hashes the file again.
            let _ = std::fs::write(record, state);
        }
        Ok(path)
    }

    fn check(&self, path: &Path) -> Result<()> {
        let file = File::open(path).on("read", path)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(file.take(self.bytes + 1)).on("read", path)?;
        self.require(hasher.finalize())
    }

    pub fn copy_from(&self, folder: &Path) -> Result<()> {
        let nested = folder.join(self.path);
        let path = if nested.exists() { nested } else { folder.join(self.name()) };
        self.check(&path)
            .map_err(|error| error.with_hint(format!("copy it from {}", self.url())))?;
        self.save(&std::fs::read(&path).on("read", &path)?)
    }

    /// `progress` hears of each piece.
    pub fn download(&self, progress: &mut dyn FnMut(u64)) -> Result<()> {
        let bytes = super::download(&self.url(), self.bytes + 1, progress)?;
        let hint = "run this again; if it lasts, a proxy may be changing the file";
        self.require(blake3::hash(&bytes)).map_err(|error| error.with_hint(hint))?;
        self.save(&bytes)
    }

    fn save(&self, bytes: &[u8]) -> Result<()> {
        let folder = directory()?;
        let path = self.installed()?;
        user_data::create_private_directory(&folder).on("create", &folder)?;
        files::replace(&path, bytes, None).on("write", &path)
    }

    fn url(&self) -> String {
        let mirror = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty());
        let hub = mirror.as_deref().unwrap_or(HUB).trim_end_matches('/');
        format!("{hub}/Xenova/{MODEL_NAME}/resolve/{REVISION}/{}", self.path)
    }

    fn require(&self, hash: blake3::Hash) -> Result<()> {
        if hash.to_hex().as_str() != self.blake3 {
            return Err(Error::input(format!("{} does not have the pinned hash", self.name())));
        }
        Ok(())
    }
}
