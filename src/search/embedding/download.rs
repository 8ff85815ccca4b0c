//! Fetching a file of the model, with the system's certificates and through the user's proxy.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::error::{Error, ErrorKind, Result};
use crate::git;
use crate::step::Step;

const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));
/// The wait before each further try.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(5)];
/// Progress is told after this much.
const PIECE_BYTES: u64 = 1 << 17;
/// The first that is set counts.
const PROXY_VARIABLES: [&str; 6] =
    ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "http_proxy", "HTTP_PROXY"];

/// Reads no more than `limit` bytes. `progress` hears of each piece once, however many tries it takes.
pub fn download(url: &str, limit: u64, progress: &mut dyn FnMut(u64)) -> Result<Vec<u8>> {
    let agent = agent(proxy_for(url)?);
    let mut furthest = 0;
    let mut report = |received: u64| {
        progress(received.saturating_sub(furthest));
        furthest = furthest.max(received);
    };
    let mut pauses = PAUSES.into_iter();
    loop {
        let cause = match fetch(&agent, url, limit, &mut report) {
            Ok(bytes) => return Ok(bytes),
            Err(cause) => cause,
        };
        match pauses.next() {
            Some(pause) if may_pass(&cause) => std::thread::sleep(pause),
            _ => return Err(failed(cause)),
        }
    }
}

fn fetch(
    agent: &Agent,
    url: &str,
    limit: u64,
    report: &mut dyn FnMut(u64),
) -> Result<Vec<u8>, ureq::Error> {
    let mut body = agent.get(url).call()?.into_body().into_reader().take(limit);
    let mut bytes = Vec::new();
    while body.by_ref().take(PIECE_BYTES).read_to_end(&mut bytes)? > 0 {
        report(bytes.len() as u64);
    }
    Ok(bytes)
}

/// Whether the same request may succeed a moment later.
fn may_pass(cause: &ureq::Error) -> bool {
    match cause {
        ureq::Error::StatusCode(status) => matches!(status, 408 | 429 | 500..),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => false,
        _ => true,
    }
}

fn failed(cause: ureq::Error) -> Error {
    Error::new(ErrorKind::Remote, format!("cannot download the model: {cause}")).with_steps(
        "check the network and HTTPS_PROXY, or copy the files here and add {}",
        [Step::Flag("from DIR")],
    )
}

fn agent(proxy: Option<Proxy>) -> Agent {
    // The files are public and pinned by hash, so they need no post-quantum secrecy, and the
    // provider that has it takes minutes to build.
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    let config = Agent::config_builder()
        .proxy(proxy)
        .tls_config(tls.build())
        .timeout_connect(PATIENCE)
        .timeout_per_read(PATIENCE);
    config.build().new_agent()
}

/// Git's setting comes first, as in git. ureq's own choice passes over a value that it cannot read.
fn proxy_for(url: &str) -> Result<Option<Proxy>> {
    let in_git = git::proxy_for(url)?.map(|address| ("http.proxy", address));
    let Some((source, address)) = in_git.or_else(|| first_set(&PROXY_VARIABLES)) else {
        return Ok(None);
    };
    // An empty `http.proxy` is git's way to say that there is none.
    if address.is_empty() {
        return Ok(None);
    }
    // The address may hold a password, so it is not shown.
    let proxy = with_exceptions(address.trim()).map_err(|_| {
        Error::input(format!("{source} is not the address of a proxy"))
            .with_hint("write it like http://HOST:PORT or socks5h://HOST:PORT")
    })?;
    Ok(Some(proxy))
}

/// The proxy at the address, which the hosts in `NO_PROXY` do not go through.
fn with_exceptions(address: &str) -> Result<Proxy, ureq::Error> {
    let parsed = Proxy::new(address)?;
    let mut proxy = Proxy::builder(parsed.protocol()).host(parsed.host()).port(parsed.port());
    if let Some(username) = parsed.username() {
        proxy = proxy.username(username);
    }
    if let Some(password) = parsed.password() {
        proxy = proxy.password(password);
    }
    if let Some((_, hosts)) = first_set(&["no_proxy", "NO_PROXY"]) {
        for host in hosts.split(',') {
            proxy = proxy.no_proxy(host.trim());
        }
    }
    proxy.build()
}

fn first_set(variables: &[&'static str]) -> Option<(&'static str, String)> {
    variables.iter().find_map(|name| {
        let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
        Some((*name, value.to_string_lossy().into_owned()))
    })
}
