//! The baseline of `benches/meaning.py`: loads the model in a folder and embeds each line of stdin.

use std::error::Error;
use std::io::Write;
use std::path::PathBuf;

use rten::{Model, Value};
use rten_text::Tokenizer;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the model's folder")?);
    let model = Model::load_file(folder.join("model_quantized.onnx"))?;
    let tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
    for line in std::io::stdin().lines() {
        let line = line?;
        let tokens = tokenizer.encode(line.as_str(), None)?;
        let ids: Vec<i32> = tokens.token_ids().iter().map(|id| *id as i32).collect();
        let length = ids.len();
        let mut inputs = Vec::new();
        for (name, values) in [
            ("input_ids", ids),
            ("attention_mask", vec![1; length]),
            ("token_type_ids", vec![0; length]),
        ] {
            inputs.push((model.node_id(name)?, Value::from_shape([1, length], values)?.into()));
        }
        let [states] = model.run_n(inputs, [model.node_id("last_hidden_state")?], None)?;
        writeln!(std::io::stdout(), "{}", states.into_shape_vec::<f32, 3>()?.1[0])?;
    }
    Ok(())
}
