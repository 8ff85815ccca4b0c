//! Running all-MiniLM-L6-v2. The feature `embeddings` brings the crates used here.

use std::sync::Arc;

use rten::{ModelOptions, RunOptions, ThreadPool, Value, op_registry};

use super::files::{TOKENIZER, WEIGHTS};
use super::tokenizer::Tokenizer;
use super::{DIMENSIONS, Usage, Vector};
use crate::error::{Error, Result};
use crate::support::files::OnPath;

/// The tokenizer reads all that it is given, however little of it is kept.
const BYTE_LIMIT: usize = 2048;

pub struct Model {
    network: rten::Model,
    tokenizer: Tokenizer,
    /// On texts this short, further threads mostly wait for each other.
    one_thread: Arc<ThreadPool>,
}

impl Model {
    #[tracing::instrument(name = "load_model", skip_all)]
    pub fn load(usage: Usage) -> Result<Self> {
        std::thread::scope(|scope| {
            let tokenizer = scope.spawn(load_tokenizer);
            let network = load_network(usage)?;
            let tokenizer = tokenizer.join().map_err(|_| failed("it could not be loaded"))??;
            Ok(Self { network, tokenizer, one_thread: Arc::new(ThreadPool::with_num_threads(1)) })
        })
    }

    #[tracing::instrument(skip_all)]
    pub fn embed(&self, text: &str) -> Result<Vector> {
        let ids = self.tokenizer.tokens(&text[..text.floor_char_boundary(BYTE_LIMIT)]);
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
        let options = RunOptions::default().with_thread_pool(Some(self.one_thread.clone()));
        let [states] = self.network.run_n(inputs, [output], Some(options)).map_err(failed)?;
        let (_, states) = states.into_shape_vec::<f32, 3>().map_err(failed)?;
        // The text's vector is the sum of its tokens' states, brought to length 1.
        let sum: Vector = std::array::from_fn(|at| states[at..].iter().step_by(DIMENSIONS).sum());
        let norm = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
        Ok(sum.map(|value| value / norm.max(f32::MIN_POSITIVE)))
    }
}

#[tracing::instrument(skip_all)]
fn load_tokenizer() -> Result<Tokenizer> {
    let path = TOKENIZER.checked_once()?;
    Tokenizer::parse(&std::fs::read_to_string(&path).on("read", &path)?).map_err(failed)
}

#[tracing::instrument(skip_all)]
fn load_network(usage: Usage) -> Result<rten::Model> {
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
    let mut options = ModelOptions::with_ops(operators);
    options.prepack_weights(usage == Usage::Many);
    options.load_file(WEIGHTS.checked_once()?).map_err(failed)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::repository(format!("the model failed: {cause}"))
}

pub fn require_runtime() -> Result<()> {
    Ok(())
}
