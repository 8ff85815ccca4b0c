//! The pages of `git lore ui`, served on loopback.

mod actions;
mod code;
mod details;
mod fields;
mod guard;
mod paging;
mod parts;
mod screens;
mod text;
mod wording;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};

use self::fields::Fields;
use self::guard::{Admission, Guard};
use crate::app::Opening;
use crate::error::{Error, IoContext, Result};
use crate::model::caller::Caller;
use crate::ops::Memory;
use crate::ops::recall::browsing::seen;

/// Room for the longest note, with every byte percent-encoded.
const BODY_LIMIT: usize = 4 << 20;
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// A server that has its port, and does not answer yet.
pub struct Server {
    listener: TcpListener,
    site: Site,
}

struct Site {
    guard: Guard,
    caller: Caller,
}

impl Server {
    /// Port 0 is any free one.
    pub fn bind(port: u16, caller: Caller) -> Result<Self> {
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            listener.set_nonblocking(true)?;
            Ok::<_, std::io::Error>((listener.local_addr()?.port(), listener))
        };
        let (port, listener) = listen()
            .doing(|| format!("listen on port {port}"))
            .map_err(|error| error.with_hint("give another `--port`, or none for a free one"))?;
        Ok(Self { listener, site: Site { guard: Guard::new(port)?, caller } })
    }

    pub fn address(&self) -> String {
        self.site.guard.address()
    }

    /// For a command line, which other users can read.
    pub fn address_for_one_visit(&self) -> String {
        self.site.guard.address_for_one_visit()
    }

    /// Returns only if it fails.
    pub fn serve(self) -> Result<()> {
        let router = Router::new().fallback(handle).layer(DefaultBodyLimit::max(BODY_LIMIT));
        let router = router.with_state(Arc::new(self.site));
        let run =
            async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.and_then(|runtime| runtime.block_on(run)).doing(|| "serve the pages".into())
    }
}

async fn handle(
    State(site): State<Arc<Site>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let query = Fields::parse(uri.query().unwrap_or_default().as_bytes());
    let admission = site.guard.admit(&method, &headers, query.get("token"));
    let asset = if method == Method::GET { asset_at(uri.path()) } else { None };
    let answer = async move {
        let answer = move || site.answer(&method, uri.path(), &query, &body);
        let response = tokio::task::spawn_blocking(answer).await;
        response.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR.into_response())
    };
    let mut response = match (admission, asset) {
        (Admission::Refused(reason), _) => (StatusCode::FORBIDDEN, reason).into_response(),
        (_, Some(asset)) => asset,
        (Admission::WithoutToken, _) => {
            (StatusCode::FORBIDDEN, typed("text/html", include_str!("gate.html"))).into_response()
        }
        (Admission::Redirected(address), _) => Redirect::to(&address).into_response(),
        (Admission::WithCookie(cookie), _) => {
            ([(header::SET_COOKIE, cookie)], answer.await).into_response()
        }
        (Admission::Granted, _) => answer.await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// These are the same for everyone, and need no token.
fn asset_at(path: &str) -> Option<Response> {
    let script = |source: &'static str| Some(typed("text/javascript", source));
    match path {
        "/style.css" => Some(typed("text/css", include_str!("style.css"))),
        "/gate.js" => script(include_str!("gate.js")),
        "/page.js" => script(include_str!("page.js")),
        "/queue.js" => script(include_str!("queue.js")),
        "/typed.js" => script(include_str!("typed.js")),
        _ => None,
    }
}

impl Site {
    /// It takes in nothing that waits, so that a GET changes nothing.
    fn open(&self) -> Result<Memory> {
        let (mut memory, _) = Opening::as_is().open(|_| self.caller.clone())?;
        // The pages show each path from the top, wherever they were started.
        memory.go_to_top();
        Ok(memory)
    }

    fn answer(&self, method: &Method, path: &str, query: &Fields, body: &[u8]) -> Response {
        match (method.as_str(), path) {
            ("GET", "/version") => {
                match self.open().and_then(|memory| seen::of_repository(&memory)) {
                    Ok(version) => typed("text/plain", version),
                    Err(error) => refusal(&error),
                }
            }
            ("GET", _) => screens::page(self.open(), path, query),
            ("POST", "/act") => {
                match self.open().and_then(|memory| actions::act(memory, &Fields::parse(body))) {
                    Ok(done) => typed("application/json", serde_json::json!(done).to_string()),
                    Err(error) => refusal(&error),
                }
            }
            _ => StatusCode::METHOD_NOT_ALLOWED.into_response(),
        }
    }
}

fn typed(kind: &str, body: impl IntoResponse) -> Response {
    ([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], body).into_response()
}

fn refusal(error: &Error) -> Response {
    (parts::status_of(error), wording::explained(error)).into_response()
}
