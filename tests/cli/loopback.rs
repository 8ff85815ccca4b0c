//! A small HTTP server on 127.0.0.1, in front of `git http-backend`.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::world::Repo;

#[derive(Clone, Copy)]
pub enum Manner {
    Serves,
    AsksForPassword,
    NeverAnswers,
    /// Serves fetches, and hangs up when a push sends its pack.
    DropsPushes,
    /// Takes a push, and hangs up before it says so.
    DropsReceipts,
}

/// Serves the repository until the tests end, and returns its URL.
pub fn serve(repository: &Repo, manner: Manner) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    // The thread outlives the test, so it must not hold the world and keep its directory alive.
    let template = repository.command("git");
    let variables: Vec<_> = template
        .get_envs()
        .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
        .collect();
    let directory = repository.dir.clone();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut backend = std::process::Command::new("git");
            backend
                .arg("http-backend")
                .env_clear()
                .envs(variables.clone())
                .env("GIT_PROJECT_ROOT", &directory);
            std::thread::spawn(move || answer(&stream, manner, backend));
        }
    });
    url
}

fn answer(
    mut stream: &TcpStream,
    manner: Manner,
    mut backend: std::process::Command,
) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some((method, rest)) = head.first().and_then(|line| line.split_once(' ')) else {
        return Ok(());
    };
    let target = rest.split(' ').next().unwrap();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let headers: BTreeMap<String, &str> = head
        .iter()
        .filter_map(|line| line.split_once(": "))
        .map(|(name, value)| (name.to_lowercase(), value))
        .collect();
    let header = |name: &str| headers.get(name).copied().unwrap_or_default();
    let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
    reader.read_exact(&mut body)?;

    let is_push = path.ends_with("git-receive-pack");
    match manner {
        Manner::AsksForPassword => {
            return respond(stream, "401 Unauthorized", b"WWW-Authenticate: Basic\r\n\r\n");
        }
        Manner::NeverAnswers => return io::copy(&mut stream, &mut io::sink()).map(drop),
        Manner::DropsPushes if is_push => return Ok(()),
        _ => {}
    }
    backend.envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "dev"),
        ("REQUEST_METHOD", method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
        ("GIT_PROTOCOL", header("git-protocol")),
    ]);
    let reply = assert_cmd::Command::from_std(backend).write_stdin(body).output()?.stdout;
    if is_push && matches!(manner, Manner::DropsReceipts) {
        Ok(())
    } else {
        respond(stream, "200 OK", &reply)
    }
}

fn respond(mut stream: &TcpStream, status: &str, headers_and_body: &[u8]) -> io::Result<()> {
    write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n")?;
    stream.write_all(headers_and_body)
}
