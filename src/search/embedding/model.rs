//! Fetching and running all-MiniLM-L6-v2. The feature `embeddings` brings the crates used here.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use rten::{ModelOptions, Value, op_registry};
use rten_text::Tokenizer;
use rten_text::normalizers::{self, BertOptions, Normalizer};
use rten_text::pre_tokenizers::{self, PreTokenizer};
use ureq::tls::{RootCerts, TlsConfig};

use super::files::{TOKENIZER, WEIGHTS};
use super::{DIMENSIONS, Vector};
use crate::error::{Error, ErrorKind, Result};
use crate::step::Step;

/// The model was trained on no longer texts.
const TOKEN_LIMIT: usize = 256;
/// The tokenizer reads all that it is given, however little of it is kept.
const BYTE_LIMIT: usize = 8 * TOKEN_LIMIT;
const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

pub struct Model {
    network: rten::Model,
    tokenizer: Tokenizer,
}

impl Model {
    #[tracing::instrument(name = "load_model", skip_all)]
    pub fn load() -> Result<Self> {
        std::thread::scope(|scope| {
            let network = scope.spawn(load_network);
            let tokenizer = Tokenizer::from_file(TOKENIZER.checked()?);
            let network = network.join().unwrap_or_else(|_| Err(failed("it could not be loaded")));
            Ok(Self { network: network?, tokenizer: tokenizer.map_err(failed)? })
        })
    }

    /// `Tokenizer::encode` of rten-text 0.27 panics on a short text with a word of many pieces,
    /// while it works out offsets. These are its steps without those.
    fn tokens(&self, text: &str) -> Result<Vec<i32>> {
        let normalizer =
            normalizers::Bert::new(BertOptions { lowercase: true, strip_accents: true });
        let (text, _) = normalizer.normalize(text).map_err(failed)?;
        let mut ids = vec![self.tokenizer.get_token_id("[CLS]").map_err(failed)?];
        for word in pre_tokenizers::Bert::new().pre_tokenize(&text).map_err(failed)? {
            ids.extend(self.tokenizer.model().encode(word).map_err(failed)?);
        }
        ids.truncate(TOKEN_LIMIT - 1);
        ids.push(self.tokenizer.get_token_id("[SEP]").map_err(failed)?);
        Ok(ids.into_iter().map(|id| id as i32).collect())
    }

    #[tracing::instrument(skip_all)]
    pub fn embed(&self, text: &str) -> Result<Vector> {
        let ids = self.tokens(&text[..text.floor_char_boundary(BYTE_LIMIT)])?;
        let length = ids.len();
        let input = |name: &str, values: Vec<i32>| {
            let value = Value::from_shape([1, length], values).map_err(failed)?;
            Ok::<_, Error>((self.network.node_id(name).map_err(failed)?, value.into()))
        };
        let inputs = vec![
            input("input_ids", ids)?,
            input("attention_mask", vec![1; length])?,
            input("token_type_ids", vec![0; length])?,
        ];
        let output = self.network.node_id("last_hidden_state").map_err(failed)?;
        let [states] = self.network.run_n(inputs, [output], None).map_err(failed)?;
        let (_, states) = states.into_shape_vec::<f32, 3>().map_err(failed)?;
        // The text's vector is the sum of its tokens' states, brought to length 1.
        let sum: Vector = std::array::from_fn(|at| states[at..].iter().step_by(DIMENSIONS).sum());
        let norm = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
        Ok(sum.map(|value| value / norm.max(f32::MIN_POSITIVE)))
    }
}

fn load_network() -> Result<rten::Model> {
    // Naming the operators keeps the code of all others out of the program.
    let operators = op_registry!(
        Add,
        Cast,
        Concat,
        DequantizeLinear,
        Div,
        DynamicQuantizeLinear,
        Erf,
        Gather,
        MatMul,
        MatMulInteger,
        Mul,
        Pow,
        ReduceMean,
        Reshape,
        Shape,
        Slice,
        Softmax,
        Sqrt,
        Sub,
        Transpose,
        Unsqueeze
    );
    ModelOptions::with_ops(operators).load_file(WEIGHTS.checked()?).map_err(failed)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::repository(format!("the model failed: {cause}"))
}

pub fn require_runtime() -> Result<()> {
    Ok(())
}

/// With the system's certificates, and the proxy that the environment names.
pub fn download(url: &str) -> Result<impl Read + use<>> {
    // The files are public and pinned by hash, so they need no post-quantum secrecy, and the
    // provider that has it takes minutes to build.
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(PATIENCE)
        .timeout_per_read(PATIENCE);
    let response = config.build().new_agent().get(url).call().map_err(|cause| {
        Error::new(ErrorKind::Remote, format!("cannot download the model: {cause}")).with_steps(
            "check the network and HTTPS_PROXY, or copy the files here and add {}",
            [Step::Flag("from DIR")],
        )
    })?;
    Ok(response.into_body().into_reader())
}
