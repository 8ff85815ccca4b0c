//! Who may ask: the holder of the token, at our own address, from our own pages.

use axum::http::{HeaderMap, Method, header};

use crate::error::{IoContext, Result};

pub struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret)
            .map_err(std::io::Error::other)
            .doing(|| "make a token".into())?;
        Ok(Self { port, token: blake3::hash(&secret).to_hex().to_string() })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    /// Gives the cookie to set, or the reason to refuse.
    pub fn admit(
        &self,
        method: &Method,
        headers: &HeaderMap,
        token: &str,
    ) -> Result<String, &'static str> {
        let text = |name| headers.get(name).map(|header| header.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        if !["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port)) {
            return Err("This server answers only at the address that `git lore ui` printed.");
        }
        // A browser sends the cookie from a page on any other port too, and then names that page.
        let is_foreign = match text(header::ORIGIN) {
            Some(origin) => origin != format!("http://{host}"),
            None => method != Method::GET && !self.is_token(token),
        };
        if is_foreign {
            return Err("This server answers only its own pages.");
        }
        let name = format!("lore-{}=", self.port);
        let cookies = text(header::COOKIE).unwrap_or_default().split(';');
        let mut given =
            cookies.filter_map(|cookie| cookie.trim().strip_prefix(&name)).chain([token]);
        if !given.any(|token| self.is_token(token)) {
            return Err("Open the whole address that `git lore ui` printed, with its token.");
        }
        Ok(format!("{name}{}; Path=/; HttpOnly; SameSite=Strict", self.token))
    }

    /// These hashes compare in constant time.
    fn is_token(&self, given: &str) -> bool {
        blake3::hash(given.as_bytes()) == blake3::hash(self.token.as_bytes())
    }
}
