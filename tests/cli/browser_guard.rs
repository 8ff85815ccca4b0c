//! Who gets into the pages of `ui`, and what they are given to get in again.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::world::Repo;

const AS_BROWSER: &str = "User-Agent: Mozilla/5.0\r\n";

/// A server whose browser only writes down its command line.
struct Started {
    server: Child,
    host: String,
    printed: String,
    opened: String,
}

impl Started {
    fn new(repo: &Repo) -> Self {
        repo.write("../bin/xdg-open", "#!/bin/sh\necho \"$1\" >../new && mv ../new ../opened\n");
        let script = "chmod +x ../bin/xdg-open; PATH=$PWD/../bin:$PATH exec git-lore ui";
        let mut server =
            repo.command("sh").args(["-c", script]).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let split = |address: &str| {
            let rest = address.trim().strip_prefix("http://").unwrap();
            let (host, target) = rest.split_at(rest.find('/').unwrap());
            (host.to_owned(), target.to_owned())
        };
        let (host, printed) = split(&line);
        let mut started = Self { server, host, printed, opened: String::new() };
        for _ in 0..400 {
            if repo.dir.join("../opened").exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        started.opened = split(&repo.read("../opened")).1;
        started
    }

    /// The head of the answer.
    fn get(&self, target: &str, headers: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "GET {target} HTTP/1.0\r\nHost: {}\r\n{headers}\r\n", self.host).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer.split_once("\r\n\r\n").unwrap().0.to_owned()
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn status(head: &str) -> &str {
    head.split(' ').nth(1).unwrap()
}

fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

#[test]
fn the_browsers_address_works_once_and_earns_no_cookie() {
    let repo = Repo::project();
    let ui = Started::new(&repo);
    assert_ne!(ui.opened, ui.printed);
    let first = ui.get(&ui.opened, "");
    let page = ui.get(header(&first, "location").unwrap(), "");
    assert_eq!(status(&page), "200");
    assert_eq!([header(&first, "set-cookie"), header(&page, "set-cookie")], [None, None]);
    assert_eq!(status(&ui.get(&ui.opened, "")), "403");
    assert_eq!(status(&ui.get(header(&first, "location").unwrap(), AS_BROWSER)), "200");
}

#[test]
fn the_printed_address_keeps_working_and_only_a_script_gets_a_cookie() {
    let repo = Repo::project();
    let ui = Started::new(&repo);
    for browser in [AS_BROWSER, "Sec-Fetch-Site: none\r\n"] {
        let page = ui.get(&ui.printed, browser);
        assert_eq!((status(&page), header(&page, "set-cookie")), ("200", None));
    }
    let page = ui.get(&ui.printed, "");
    let cookie = header(&page, "set-cookie").unwrap().split(';').next().unwrap();
    assert_eq!(status(&ui.get("/review", &format!("Cookie: {cookie}\r\n"))), "200");
    assert_eq!(status(&ui.get("/review", "")), "403");
}
