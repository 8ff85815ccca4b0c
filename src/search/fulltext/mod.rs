//! What the tantivy indexes of claims and of sessions share.

mod analyzer;
pub mod errors;
pub mod language;
mod phrase;
mod soundness;
mod tokenizer;

use tantivy::schema::{
    Field, IndexRecordOption, Schema, SchemaBuilder, TextFieldIndexing, TextOptions,
};

pub use analyzer::Analyzer;
pub use phrase::Phrases;
pub use soundness::{FileState, file_states, is_sound};
pub use tokenizer::CodeTokenizer;

pub const TEXT: Field = Field::from_field_id(0);
pub const TAGS: Field = Field::from_field_id(1);

/// [`TEXT`] and [`TAGS`], to which each index adds columns of its own.
pub fn searchable_fields() -> SchemaBuilder {
    let indexed = |tokenizer: &str, option: IndexRecordOption| {
        let indexing =
            TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(option);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(option.has_freq()))
    };
    let mut schema = Schema::builder();
    schema.add_text_field("text", indexed(CodeTokenizer::NAME, IndexRecordOption::WithFreqs));
    schema.add_text_field("tags", indexed("raw", IndexRecordOption::Basic));
    schema
}
