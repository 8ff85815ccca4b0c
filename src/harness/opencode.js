// Written by `git lore setup`, which replaces this file. Delete this line to keep your own edits.
// OpenCode has no command hooks, so this plugin passes its events to `git lore hook opencode`.
import { execFile } from "node:child_process";

function connect(cwd) {
  // A subagent has a session of its own, and works for the one at the top.
  const parents = new Map();
  const top = (session) => (parents.has(session) ? top(parents.get(session)) : session);
  const names = (session) => (parents.has(session) ? { session_id: top(session), agent_id: session } : { session_id: session });
  const ask = (event, session, fields) =>
    new Promise((resolve) => {
      // The alias does nothing, and git takes it only where git-lore is not installed.
      const words = ["-c", "alias.lore=!#", "lore", "hook", "opencode"];
      const child = execFile("git", words, { cwd, timeout: 10000 }, (error, stdout) => {
        if (!error && !stdout) return resolve("");
        try {
          const answer = JSON.parse(stdout).hookSpecificOutput;
          resolve(answer?.additionalContext ?? answer?.permissionDecisionReason ?? "");
        } catch (unreadable) {
          resolve(event === "SessionStart" ? `git lore could not answer: ${(error ?? unreadable).message}` : "");
        }
      });
      child.stdin?.on("error", () => {});
      child.stdin?.end(JSON.stringify({ hook_event_name: event, ...names(session), cwd, ...fields }));
    });
  // The system prompt is built for every request. One text per session keeps it cacheable.
  const briefings = new Map();
  const start = (session) => (parents.has(session) ? "SubagentStart" : "SessionStart");
  const renew = (session, source) => briefings.set(session, ask(start(session), session, { source })).get(session);
  return { parents, top, ask, renew, briefing: (session) => briefings.get(session) ?? renew(session, "startup") };
}

export default {
  id: "git-lore",

  // OpenCode 1.x
  async server({ directory }) {
    const lore = connect(directory);
    return {
      async event({ event }) {
        const { sessionID, info } = event.properties ?? {};
        if (event.type.startsWith("session.") && info?.parentID) lore.parents.set(info.id, info.parentID);
        if (event.type === "session.compacted") await lore.renew(sessionID, "compact");
        // OpenCode has no end of a session; it goes idle after each answer.
        if (event.type === "session.idle") await lore.ask("SessionEnd", sessionID, { session_id: sessionID });
      },
      async "experimental.chat.system.transform"({ sessionID }, output) {
        if (output.system[0]?.startsWith("You are a title generator")) return;
        const text = await lore.briefing(sessionID);
        if (text) output.system.push(text);
      },
      async "chat.message"({ sessionID }, { message, parts }) {
        const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
        if (!typed.length) return;
        // The briefing goes first, so that no note comes twice.
        await lore.briefing(sessionID);
        const text = await lore.ask("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
        // Parts are kept in the order of their ids.
        const id = `${parts.at(-1).id}-lore`;
        if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      },
      async "experimental.session.compacting"({ sessionID }, output) {
        const text = await lore.ask("PreCompact", sessionID);
        if (text) output.context.push(text);
      },
      async "tool.execute.before"({ tool, sessionID }, { args }) {
        if (/^(read|write|edit|apply_patch|glob|grep|list|todowrite)$/.test(tool)) return;
        const reason = await lore.ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
        if (reason) throw new Error(reason);
      },
      async "tool.execute.after"({ tool, sessionID, args }, output) {
        if (!/^(read|write|.*edit|.*patch|bash)$/.test(tool)) return;
        const tool_response = tool === "bash" ? { output: output.output, exit: output.metadata?.exit } : undefined;
        const text = await lore.ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args, tool_response });
        if (text) output.output += `\n\n${text}`;
      },
      async "shell.env"({ sessionID }, output) {
        // The user's own terminal belongs to no session.
        if (!sessionID) return;
        output.env.LORE_OPENCODE_SESSION = lore.top(sessionID);
      },
    };
  },

  // OpenCode 2.x
  async setup(context) {
    const lore = connect(context.location?.directory ?? process.cwd());
    await context.session?.hook?.("context", async (event) => {
      const text = await lore.briefing(event.sessionID);
      if (text) event.system.push({ type: "text", text });
    });
  },
};
