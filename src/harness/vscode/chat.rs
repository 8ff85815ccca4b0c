//! VS Code's chats: one document for each, or in later versions a log of changes to it.

use crate::harness::prelude::*;

pub static SOURCE: Source = Source {
    name: "vscode",
    places,
    containers: &[Container::Lines, Container::Document],
    is_own: |record| is_chat(record) || record["kind"].exists() && is_chat(&record["v"]),
    record: chat,
    injected: &INJECTED,
    is_log_of_changes: true,
    companions: None,
    database: None,
};

static INJECTED: Injected = Injected::new("", &[], &["[Terminal "]);

fn places(home: &Path) -> Vec<PathBuf> {
    let editions = ["Code", "Code - Insiders", "VSCodium"];
    let local = settings_folders(home).map(|folder| editions.map(|name| folder.join(name)));
    let remote = [".vscode-server/data", ".vscode-server-insiders/data"].map(|it| home.join(it));
    let chats =
        ["User/workspaceStorage/*/chatSessions", "User/globalStorage/emptyWindowChatSessions"];
    let editors = local.into_iter().flatten().chain(remote);
    editors.flat_map(|editor| chats.map(|chats| editor.join(chats))).collect()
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
    for one in chat["requests"].items().iter().chain(queued) {
        request(one, created, out);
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
    let has_drive = bytes.get(2) == Some(&b':');
    Some(String::from_utf8_lossy(&bytes[usize::from(has_drive)..]).into_owned())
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
    let text = if message["text"].exists() { &message["text"] } else { message };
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
            "" => text.push_str(if part["value"].exists() { &part["value"] } else { part }.text()),
            "markdownContent" | "markdownVuln" => text.push_str(part["content"]["value"].text()),
            "inlineReference" => text.push_str(reference(part)),
            "thinking" => {
                say(&mut text, out);
                out.think(&part["value"].plain());
            }
            "toolInvocationSerialized" => {
                say(&mut text, out);
                let is_own = !part["subAgentInvocationId"].exists();
                match is_own.then(|| calls.next()).flatten() {
                    Some(call) => real_call(call, metadata, out),
                    None => shown_call(part, out),
                }
            }
            _ => {}
        }
    }
    calls.for_each(|call| real_call(call, metadata, out));
    say(&mut text, out);
}

fn is_fence(text: &str) -> bool {
    text.starts_with("```") && text.bytes().all(|byte| byte == b'`')
}

fn say(text: &mut String, out: &mut Reading) {
    out.say(Role::Assistant, std::mem::take(text).trim());
}

fn reference<'a>(part: &'a Json) -> &'a str {
    let target = &part["inlineReference"];
    let names = [&part["name"], &target["name"], &target["path"], &target["uri"]["path"]];
    names.map(Json::text).into_iter().find(|name| !name.is_empty()).unwrap_or_default()
}

fn real_call(call: &Json, metadata: &Json, out: &mut Reading) {
    let (id, tool) = (call["id"].text(), call["name"].text());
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
    node["children"].items().iter().for_each(|child| render(child, text));
}

fn shown_call(part: &Json, out: &mut Reading) {
    let (id, tool) = (part["toolCallId"].text(), part["toolId"].text());
    let (data, details, message) =
        (&part["toolSpecificData"], &part["resultDetails"], &part["invocationMessage"]);
    let inputs =
        [&data["commandLine"]["original"], &data["command"], &details["input"], &message["value"]];
    out.call(id, tool, inputs.into_iter().find(|input| input.exists()).unwrap_or(message));
    let outputs = details["output"].items().iter().filter(|output| output["isText"].is_true());
    let mut texts: Vec<_> = outputs.map(|output| output["value"].text()).collect();
    texts.extend([details["output"].text(), data["terminalCommandOutput"]["text"].text()]);
    out.result(id, tool, texts.join("\n").trim());
}
