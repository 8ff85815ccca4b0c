//! The pages of `ui` over plain HTTP. `tests/browser.py` tries them in a real browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::world::Repo;

pub struct Browser {
    server: Child,
    host: String,
    token: String,
}

impl Browser {
    pub fn open(repo: &Repo) -> Self {
        let mut command = repo.command("git-lore");
        let mut server = command.args(["ui", "--no-open"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.split_once("http://").unwrap().1.split_whitespace().next().unwrap();
        let (host, token) = address.split_once("/?token=").unwrap();
        Self { server, host: host.into(), token: token.into() }
    }

    #[track_caller]
    fn request(&self, method: &str, target: &str, body: &str) -> String {
        let Self { host, token, .. } = self;
        let joint = if target.contains('?') { '&' } else { '?' };
        let mut stream = TcpStream::connect(host).unwrap();
        write!(
            stream,
            "{method} {target}{joint}token={token} HTTP/1.0\r\nHost: {host}\r\n\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.split(' ').nth(1) == Some("200"), "{answer}");
        answer
    }

    #[track_caller]
    pub fn page(&self, target: &str) -> String {
        self.request("GET", target, "")
    }

    /// The value of the page's first hidden field of that name.
    #[track_caller]
    pub fn field(&self, target: &str, name: &str) -> String {
        let page = self.page(target);
        let rest = page.split_once(&format!("name=\"{name}\" value=\"")).expect(&page).1;
        rest.split('"').next().unwrap().to_owned()
    }

    #[track_caller]
    pub fn submit(&self, fields: &[(&str, &str)]) -> String {
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.request("POST", "/act", &form)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
