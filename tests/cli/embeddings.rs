//! `git lore embeddings`, and search by meaning with the real model.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::ranking::subjects;
use crate::world::Repo;

const FILES: [&str; 2] = ["tokenizer.json", "model_quantized.onnx"];
/// It shares no word with the note that answers it.
const QUESTION: &str = "automobile will not start";

fn model_folder() -> String {
    std::env::var("GIT_LORE_MODEL").expect("GIT_LORE_MODEL should name the model's folder")
}

fn project() -> Repo {
    let repo = Repo::project();
    repo.learn(&[
        "Car battery",
        "gotcha",
        "The car engine fails to turn over if its battery is dead.",
    ]);
    repo.learn(&["Invoices", "decision", "Bills go to customers on the first of each month."]);
    repo
}

fn installed() -> Repo {
    let repo = project();
    let status = repo.json(&["embeddings", "install", "--from", &model_folder()]);
    assert_eq!((&status["state"], &status["embedded"]), (&json!("installed"), &json!(2)));
    repo
}

fn wait_for_vectors(repo: &Repo) -> Value {
    let started = Instant::now();
    loop {
        let status = repo.json(&["embeddings", "status"]);
        if status["embedded"] == status["notes"] {
            return status;
        }
        assert!(started.elapsed() < Duration::from_secs(120), "{status}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// The address of a server on loopback that answers each request with what `reply` gives for its
/// first line.
fn serve(mut reply: impl FnMut(&str) -> Vec<u8> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            stream.write_all(&reply(&request[0])).unwrap();
        }
    });
    url
}

fn response(status: u16, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
    [head.as_bytes(), body].concat()
}

fn with_hub(repo: &Repo, body: fn(&str) -> Vec<u8>) -> Repo {
    repo.with_env("HF_ENDPOINT", &serve(move |request| response(200, &body(request))))
}

/// A server that gives the same status to all, and the requests that it has had.
fn refusing(status: u16) -> (String, Receiver<String>) {
    let (sender, requests) = channel();
    let url = serve(move |request| {
        sender.send(request.to_owned()).unwrap();
        response(status, b"")
    });
    (url, requests)
}

#[test]
fn a_download_is_tried_again_only_after_a_failure_that_may_pass() {
    let repo = Repo::project();
    let cut_short = b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nthe start".to_vec();
    let mut replies = [response(503, b""), cut_short, response(200, b"arrived")].into_iter();
    let shaky = repo.with_env("HF_ENDPOINT", &serve(move |_| replies.next().unwrap()));
    shaky.typed("embeddings install").exits(1).notes("does not have the pinned hash");

    let (url, requests) = refusing(404);
    repo.with_env("HF_ENDPOINT", &url).typed("embeddings install").exits(1).notes("404");
    assert_eq!(requests.try_iter().count(), 1);
}

#[test]
fn a_download_never_goes_around_the_users_proxy() {
    let (hub, direct) = refusing(404);
    let (proxy, proxied) = refusing(403);
    let repo = Repo::project().with_env("HF_ENDPOINT", &hub);
    let reached = |repo: &Repo| {
        repo.typed("embeddings install").exits(1).notes("cannot download the model");
        (direct.try_iter().count() > 0, proxied.try_iter().count() > 0)
    };
    let by_variable = repo.with_env("HTTPS_PROXY", &proxy);
    assert_eq!(reached(&by_variable), (false, true));
    assert_eq!(reached(&by_variable.with_env("NO_PROXY", "127.0.0.1")), (true, false));

    let misspelt = repo.with_env("HTTPS_PROXY", "htp://ann:secret@127.0.0.1:1");
    let refusal = misspelt.typed("embeddings install").exits(1).notes("HTTPS_PROXY is not");
    assert!(!refusal.stderr.contains("secret") && direct.try_recv().is_err());

    repo.git(&["config", "--global", "http.proxy", &proxy]);
    assert_eq!(reached(&repo), (false, true));
}

#[test]
fn nothing_is_downloaded_unasked_and_wrong_files_are_refused() {
    let repo = project();
    let watched = with_hub(&repo, |request| panic!("nothing should ask for {request}"));
    assert_eq!(watched.lore(&["search", QUESTION]).success().stderr, "note: no note matches\n");

    FILES.iter().for_each(|name| repo.write(&format!("copy/{name}"), "something else"));
    let hub = with_hub(&repo, |_| b"<html>Sign in to the proxy</html>".to_vec());
    for (args, cause) in [
        (&["--from", "copy"][..], "tokenizer.json does not have the pinned hash"),
        (&["--from", "nowhere"], "cannot read nowhere/tokenizer.json"),
        (&[], "tokenizer.json does not have the pinned hash"),
    ] {
        let refusal = hub.lore(&[&["embeddings", "install"], args].concat()).exits(1);
        assert!(refusal.stderr.contains(cause) && refusal.stderr.contains("hint: "), "{refusal}");
    }
    assert_eq!(repo.home().json(&["embeddings", "status"])["state"], "absent");
}

#[test]
#[ignore = "needs the model's files in $GIT_LORE_MODEL"]
fn the_model_is_downloaded_finds_by_meaning_and_is_removed() {
    let repo = with_hub(&project(), |request| {
        let name = FILES.iter().find(|name| request.contains(*name)).unwrap();
        std::fs::read(format!("{}/{name}", model_folder())).unwrap()
    });
    let mut client = Client::new(&repo);
    let mut served =
        || subjects(&client.call("memory_search", json!({"query": QUESTION}))).join(",");
    assert_eq!(served(), "");
    repo.lore(&["embeddings", "install"]).success();
    assert_eq!(served(), "Car battery");
    assert!(repo.lore(&["search", QUESTION, "--explain"]).stdout.contains("(bm25 0.00 + meaning "));
    assert!(repo.lore(&["context", QUESTION]).stdout.contains("Car battery"));
    assert_eq!(repo.json(&["search", "is the customer allergic to nuts or gluten"])["weak"], true);
    for odd in [
        "İİİ ǅ a\u{301}\u{301} and some more plain words 😀",
        &"x".repeat(5000),
        "a",
        "?",
        "nginx",
        "EADDRINUSE",
        "ab\u{7}cd\u{200d}ef 語",
    ] {
        assert!(!repo.lore(&["search", odd]).success().stderr.contains("words alone"), "{odd}");
    }

    assert_eq!(repo.json(&["embeddings", "remove"])["state"], "absent");
    assert_eq!(served(), "");
}

#[test]
#[ignore = "needs the model's files in $GIT_LORE_MODEL"]
fn the_model_leaves_no_read_or_write_waiting_for_its_backlog() {
    let repo = installed();
    let lock = std::fs::File::open(repo.dir.join(".git/lore/vectors.lock")).unwrap();
    lock.lock().unwrap();
    let agent = repo.as_agent("alice");
    agent.learn(&["Feline visitors", "gotcha", "A cat sleeps on the warm server rack."]);
    let by_words = agent.json(&["search", "warm rack"]);
    assert_eq!(subjects(&by_words)[0], "Feline visitors");
    assert_eq!(by_words["claims"][0]["score_parts"].get("meaning"), None);
    drop(lock);

    agent.json(&["search", "kitten"]);
    assert_eq!(wait_for_vectors(&repo)["notes"], 3);
    assert_eq!(subjects(&agent.json(&["search", "kitten"]))[0], "Feline visitors");

    let text = "When the battery is flat, the motor of the vehicle does not crank.";
    let twin = repo.json(&["write", "Dead car battery stops the engine", "pattern", text]);
    assert_eq!(twin["near_duplicates"][0]["subject"], "Car battery");
    wait_for_vectors(&repo);
}

#[test]
#[ignore = "needs the model's files in $GIT_LORE_MODEL"]
fn the_model_or_its_vectors_when_damaged_leave_search_by_words() {
    let repo = installed();
    let damage = |path: std::path::PathBuf| {
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[100] ^= 1;
        bytes.truncate(bytes.len() - usize::from(path.ends_with("vectors-2")));
        std::fs::write(path, bytes).unwrap();
    };
    damage(repo.dir.join(".git/lore/cache/vectors-2"));
    assert_eq!(repo.json(&["embeddings", "status"])["embedded"], 0);
    assert_eq!(subjects(&repo.json(&["search", "battery"])), ["Car battery"]);
    wait_for_vectors(&repo);

    damage(repo.home().dir.join(".local/share/git-lore/models/all-MiniLM-L6-v2").join(FILES[1]));
    let search = repo.lore(&["search", "battery"]).success();
    assert!(search.stdout.contains("Car battery") && search.stderr.contains("model is damaged"));
    assert_eq!(repo.json(&["embeddings", "status"])["state"], "damaged");
    repo.json(&["embeddings", "install", "--from", &model_folder()]);
    assert_eq!(subjects(&repo.json(&["search", QUESTION])), ["Car battery"]);
}
