//! Who may ask: the holder of a token, at our own address, from our own pages.
//!
//! A browser sends a cookie to every port of a host, so it never gets one. The pages keep the token
//! in storage that belongs to their own port, and send it with each request.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, Method, header};

use crate::error::{IoContext, Result};

/// Enough for a browser to start. If none does, the ticket must not stay good.
const TICKET_LIFE: Duration = Duration::from_secs(120);

pub struct Guard {
    port: u16,
    /// In the address that is printed.
    token: Secret,
    /// On the browser's command line, where other users can read it. It works once.
    ticket: Secret,
    is_ticket_spent: AtomicBool,
    started: Instant,
    /// What the ticket is exchanged for.
    browser_token: Secret,
}

pub enum Admission {
    Granted,
    /// For a script that has shown the printed token, and may keep a jar.
    WithCookie(String),
    /// The ticket was good, and its holder goes on at this address.
    Redirected(String),
    WithoutToken,
    Refused(&'static str),
}

struct Secret(String);

impl Secret {
    fn new() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes)
            .map_err(std::io::Error::other)
            .doing(|| "make a token".into())?;
        Ok(Self(blake3::hash(&bytes).to_hex().to_string()))
    }

    /// These hashes compare in constant time.
    fn is(&self, given: &str) -> bool {
        blake3::hash(given.as_bytes()) == blake3::hash(self.0.as_bytes())
    }
}

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        Ok(Self {
            port,
            token: Secret::new()?,
            ticket: Secret::new()?,
            is_ticket_spent: AtomicBool::new(false),
            started: Instant::now(),
            browser_token: Secret::new()?,
        })
    }

    pub fn address(&self) -> String {
        self.address_with(&self.token)
    }

    pub fn address_for_one_visit(&self) -> String {
        self.address_with(&self.ticket)
    }

    fn address_with(&self, secret: &Secret) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, secret.0)
    }

    pub fn admit(&self, method: &Method, headers: &HeaderMap, given: &str) -> Admission {
        let text = |name| headers.get(name).map(|header| header.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        if !is_loopback(host) {
            return Admission::Refused("This server answers only at 127.0.0.1 or localhost.");
        }
        let has_token = self.token.is(given) || self.browser_token.is(given);
        let is_foreign = match text(header::ORIGIN).map(|origin| origin.strip_prefix("http://")) {
            // Some forwarders put the server's own port into `Host`.
            Some(origin) => origin != Some(host) && !(has_token && origin.is_some_and(is_loopback)),
            None => method != Method::GET && !has_token,
        };
        if is_foreign {
            return Admission::Refused("This server answers only its own pages.");
        }

        let name = format!("lore-{}=", self.port);
        if self.token.is(given) && !is_browser(headers) {
            return Admission::WithCookie(format!(
                "{name}{given}; Path=/; HttpOnly; SameSite=Strict"
            ));
        }
        let mut cookies = text(header::COOKIE).unwrap_or_default().split(';');
        let is_ours = |cookie: &str| {
            cookie.trim().strip_prefix(&name).is_some_and(|kept| self.token.is(kept))
        };
        if has_token || cookies.any(is_ours) {
            return Admission::Granted;
        }
        if method == Method::GET && self.spend_ticket(given) {
            return Admission::Redirected(format!("/?token={}", self.browser_token.0));
        }
        Admission::WithoutToken
    }

    fn spend_ticket(&self, given: &str) -> bool {
        self.ticket.is(given)
            && self.started.elapsed() < TICKET_LIFE
            && !self.is_ticket_spent.swap(true, Ordering::SeqCst)
    }
}

/// With any port, since ssh or an editor may forward ours to another.
fn is_loopback(host: &str) -> bool {
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].contains(&name)
}

/// No page can keep a browser from sending either sign when it opens an address.
fn is_browser(headers: &HeaderMap) -> bool {
    let agent = headers.get(header::USER_AGENT);
    headers.contains_key("sec-fetch-site")
        || agent.is_some_and(|agent| agent.as_bytes().starts_with(b"Mozilla/"))
}
