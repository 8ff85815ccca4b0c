//! The checks on text that is to enter memory.

use crate::error::{Error, Result};
use crate::model::{Claim, Field, ontology};
use crate::secrets;

/// A claim that may be written today.
pub fn new_claim(subject: &str, predicate: &str, object: &str) -> Result<Claim> {
    let claim = Claim::new(subject, predicate, object)?;
    if claim.is_task() {
        return Err(Error::input("this title and category are those of a task, and no note's")
            .with_hint("choose another category"));
    }
    secrets::refuse_claim(&claim)?;
    ontology::check(&claim)?;
    Ok(claim)
}

/// A claim that some version may have stored. If it is new, `place` judges it by today's rules.
pub fn checked_claim(subject: &str, predicate: &str, object: &str) -> Result<Claim> {
    let claim = Claim::new(subject, predicate, object)?;
    for (place, text) in secrets::fields(&claim) {
        secrets::refuse_arriving(place, text)?;
    }
    ontology::check(&claim)?;
    Ok(claim)
}

/// Further text that may enter memory.
pub fn checked_text(field: Field, text: Option<&str>) -> Result<Option<String>> {
    let Some(text) = text else { return Ok(None) };
    let text = field.accept(text)?;
    secrets::refuse(&format!("the {}", field.name), &text)?;
    Ok(Some(text))
}

/// Some models send a blank text for an argument that they do not use.
pub fn checked_cue(cue: Option<&str>) -> Result<Option<String>> {
    checked_text(Field::CUE, cue.filter(|text| !text.trim().is_empty()))
}
