//! Long lists: each has its count, and a way to the rest.

use maud::{Markup, html};

use super::fields::Fields;
pub use crate::ops::recall::browsing::browse::{PAGE, Total};

/// How much of a list is shown beside other things.
pub const FEW: usize = 12;

/// The page of a list that the query asks for.
pub fn page_of<'a, T>(items: &'a [T], query: &Fields) -> &'a [T] {
    let rest = items.get(query.offset()..).unwrap_or_default();
    &rest[..rest.len().min(PAGE)]
}

pub fn pager(query: &Fields, total: Total) -> Markup {
    let offset = query.offset();
    let (prefix, number) = match total {
        Total::Exactly(number) => ("", number),
        Total::About(number) => ("about ", number),
        Total::Over(number) => ("over ", number),
    };
    let has_more = number > offset + PAGE;
    html! {
        @if number > 0 || offset > 0 {
            nav.bar aria-label="Pages" {
                @if offset > 0 { a.button href=(query.at(offset.saturating_sub(PAGE))) { "Previous" } }
                @if has_more { a.button href=(query.at(offset + PAGE)) { "Next" } }
                span.quiet #total {
                    @if offset < number && (has_more || offset > 0) { (offset + 1) " to " (number.min(offset + PAGE)) " of " }
                    (prefix) (number) " in all"
                }
            }
        }
    }
}

/// The first few, and the others behind their count.
pub fn folded<T>(items: &[T], list: impl Fn(&[T]) -> Markup) -> Markup {
    let (first, rest) = items.split_at(items.len().min(FEW));
    html! {
        (list(first))
        @if !rest.is_empty() { details { summary { (rest.len()) " more" } (list(rest)) } }
    }
}
