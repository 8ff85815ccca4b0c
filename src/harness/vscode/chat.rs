//! VS Code's chats: one document for each, or in later versions a log of changes to it.

use crate::harness::prelude::*;

pub static SOURCE: TranscriptSource = TranscriptSource {
    name: "vscode",
    places,
    containers: &[Container::Lines, Container::Document],
    is_own: |record| is_chat(record) || (record["kind"].exists() && is_chat(&record["v"])),
    record: chat,
    injected: &INJECTED,
    is_log_of_changes: true,
    companions: None,
    database: None,
};

static INJECTED: Injected = Injected::new("", &[], &["[Terminal "]);

fn places(home: &Path) -> Vec<PathBuf> {
    let mut editors = Vec::new();
    for folder in settings_folders(home) {
        editors.extend(["Code", "Code - Insiders", "VSCodium"].map(|edition| folder.join(edition)));
    }
    editors.push(home.join(".vscode-server/data"));
    editors.push(home.join(".vscode-server-insiders/data"));
    let mut places = Vec::new();
    for editor in editors {
        places.push(editor.join("User/workspaceStorage/*/chatSessions"));
        places.push(editor.join("User/globalStorage/emptyWindowChatSessions"));
    }
    places
}

fn is_chat(record: &Json) -> bool {
    record["requests"].exists()
        && record.first_of(&["responderUsername", "creationDate", "sessionId"]).exists()
}

fn chat(chat: &Json, out: &mut Reading) {
    // The document is left behind when the chat moves to a log.
    let log = out.path.with_extension("jsonl");
    if log != out.path && log.is_file() {
        return out.bookkeeping();
    }
    if !chat["requests"].exists() {
        return out.unknown("record", "");
    }
    learn(&mut out.at.session, &chat["sessionId"]);
    let named = path_of(chat["workingDirectory"].text());
    out.at.cwd = named.or_else(|| workspace(out.path)).unwrap_or_default();
    out.learn_time(&chat["creationDate"]);
    let created = out.at.time.unwrap_or_default();
    let queued = chat["pendingRequests"].items().iter().map(|pending| &pending["request"]);
    for turn in chat["requests"].items().iter().chain(queued) {
        request(turn, created, out);
    }
    out.title(chat.first_of(&["customTitle", "computedTitle"]).text());
    out.take_back(Undo::Unseen { until: i64::MAX });
}

fn workspace(chat: &Path) -> Option<String> {
    let mut found = None;
    // A window without a folder has no such file.
    let _ = with_document(&chat.parent()?.with_file_name("workspace.json"), |workspace| {
        let beside = |file: String| Some(Path::new(&file).parent()?.display().to_string());
        found = path_of(workspace["folder"].text())
            .or_else(|| path_of(workspace["workspace"].text()).and_then(beside));
    });
    found
}

/// The path in a URI, on this machine or on a remote one.
fn path_of(uri: &str) -> Option<String> {
    let (_, rest) = uri.split_once("://")?;
    let mut pieces = rest[rest.find('/')?..].split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        bytes.push(u8::from_str_radix(piece.get(..2)?, 16).ok()?);
        bytes.extend(&piece.as_bytes()[2..]);
    }
    // As in `/c:/src`, where the first slash is no part of the path.
    let has_drive = bytes.get(2) == Some(&b':');
    let path = if has_drive { &bytes[1..] } else { &bytes[..] };
    Some(String::from_utf8_lossy(path).into_owned())
}

fn request(request: &Json, created: i64, out: &mut Reading) {
    out.start_record(request["requestId"].text());
    out.learn_time(&request["timestamp"]);
    learn(&mut out.at.model, &request["modelId"]);
    if let Some(time) = milliseconds(&request["timestamp"]) {
        // Only a fork holds requests that are older than itself.
        out.at.born = if time < created { created } else { 0 };
        out.may_be_copy_of("request");
    }
    if request["shouldBeRemovedOnSend"].exists() || request["isHidden"].is_true() {
        out.fate = Fate::Undone;
    }
    let is_typed = !request["isSystemInitiated"].is_true() && !request["confirmation"].exists();
    let message = &request["message"];
    let text = first_existing([&message["text"], message]);
    out.say(if is_typed { Role::User } else { Role::System }, text.text());
    response(request, out);
    out.say(Role::System, request["result"]["errorDetails"]["message"].text());
}

/// The parts are what the user saw. Once the turn has ended, its rounds have the tools' real
/// arguments and output.
fn response(request: &Json, out: &mut Reading) {
    let metadata = &request["result"]["metadata"];
    let rounds = metadata["toolCallRounds"].items();
    let mut calls = rounds.iter().flat_map(|round| round["toolCalls"].items());
    let mut text = String::new();
    let parts = request["response"].items();
    let has_edits = parts.iter().any(|part| part["kind"].text() == "textEditGroup");
    for part in parts {
        match part["kind"].text() {
            // An edit is shown inside a code fence, of which only the marks are text.
            "" if has_edits && is_fence(part["value"].text().trim()) => {}
            "toolInvocationSerialized" if part["toolId"].text().ends_with("_internal") => {}
            "" => text.push_str(first_existing([&part["value"], part]).text()),
            "markdownContent" | "markdownVuln" => text.push_str(part["content"]["value"].text()),
            "inlineReference" => text.push_str(reference(part)),
            "thinking" => {
                flush_reply(&mut text, out);
                out.think(&part["value"].plain());
            }
            "toolInvocationSerialized" => {
                flush_reply(&mut text, out);
                let is_own = !part["subAgentInvocationId"].exists();
                let real = if is_own { calls.next() } else { None };
                match real {
                    Some(call) => real_call(call, metadata, out),
                    None => shown_call(part, out),
                }
            }
            _ => {}
        }
    }
    for call in calls {
        real_call(call, metadata, out);
    }
    flush_reply(&mut text, out);
}

fn is_fence(text: &str) -> bool {
    text.starts_with("```") && text.bytes().all(|byte| byte == b'`')
}

fn flush_reply(text: &mut String, out: &mut Reading) {
    out.say(Role::Assistant, std::mem::take(text).trim());
}

fn reference<'a>(part: &'a Json) -> &'a str {
    let target = &part["inlineReference"];
    let names = [&part["name"], &target["name"], &target["path"], &target["uri"]["path"]];
    names.map(Json::text).into_iter().find(|name| !name.is_empty()).unwrap_or_default()
}

fn real_call(call: &Json, metadata: &Json, out: &mut Reading) {
    let id = call["id"].text();
    let tool = call["name"].text();
    out.call(id, tool, &call["arguments"]);
    let mut output = String::new();
    for part in metadata["toolCallResults"][id]["content"].items() {
        output.push_str(part["value"].text());
        render(&part["value"]["node"], &mut output);
    }
    out.result(id, tool, output.trim());
}

/// Output is kept as the tree of the prompt that it became.
fn render(node: &Json, text: &mut String) {
    if node["lineBreakBefore"].is_true() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(node["text"].text());
    for child in node["children"].items() {
        render(child, text);
    }
}

fn shown_call(part: &Json, out: &mut Reading) {
    let id = part["toolCallId"].text();
    let tool = part["toolId"].text();
    let data = &part["toolSpecificData"];
    let details = &part["resultDetails"];
    let message = &part["invocationMessage"];
    let input = first_existing([
        &data["commandLine"]["original"],
        &data["command"],
        &details["input"],
        &message["value"],
        message,
    ]);
    out.call(id, tool, input);
    let outputs = details["output"].items().iter().filter(|output| output["isText"].is_true());
    let mut texts: Vec<_> = outputs.map(|output| output["value"].text()).collect();
    texts.extend([details["output"].text(), data["terminalCommandOutput"]["text"].text()]);
    out.result(id, tool, texts.join("\n").trim());
}
