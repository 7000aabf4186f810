// Written by `ox agent install`, which replaces this file. It does nothing where ox is not installed.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";

export const Ox = async ({ directory }) => {
  // Resolves to what the hook has to say. It never rejects, since that would fail the user's turn.
  const hook = (event, session_id, fields = {}) =>
    new Promise((resolve) => {
      const options = { cwd: directory, stdio: ["pipe", "pipe", "ignore"], timeout: 10000 };
      const child = spawn("ox", ["agent", "hook", event, "--agent", "opencode"], options);
      const chunks = [];
      child.stdout.on("data", (chunk) => chunks.push(chunk));
      child.on("error", () => resolve(""));
      child.on("close", () => resolve(Buffer.concat(chunks).toString()));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ session_id, cwd: directory, ...fields }));
    })
      .then((answer) => JSON.parse(answer).hookSpecificOutput.additionalContext)
      .catch(() => "");

  const safely = (handler) => (...given) => handler(...given).catch(() => {});
  const primers = new Map(); // by session, since the system prompt is made anew for every request
  const compacted = new Set();
  const prompted = new Set();
  const subagents = new Set();

  return {
    "experimental.chat.system.transform": safely(async ({ sessionID }, output) => {
      if (!sessionID) return;
      if (!primers.has(sessionID)) {
        const source = compacted.delete(sessionID) ? "compact" : "startup";
        primers.set(sessionID, hook("SessionStart", sessionID, { source }));
      }
      const text = await primers.get(sessionID);
      if (text && !output.system.includes(text)) output.system.push(text);
    }),
    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      if (!subagents.has(sessionID)) prompted.add(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const text = await hook("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      const id = `prt_${randomBytes(13).toString("hex")}`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),
    "tool.execute.after": safely(async ({ tool, sessionID, args }, output) => {
      const tool_response = output.output ?? output.content;
      const fields = { tool_name: tool, tool_input: args, tool_response, exit_code: output.metadata?.exit };
      const text = await hook("PostToolUse", sessionID, fields);
      if (!text) return;
      if (Array.isArray(output.content)) output.content.push({ type: "text", text });
      else output.output += `\n\n${text}`;
    }),
    event: safely(async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      if (type === "session.compacted") {
        primers.delete(properties.sessionID);
        compacted.add(properties.sessionID);
      }
      if (type === "session.idle" && prompted.has(properties.sessionID)) await hook("Stop", properties.sessionID);
    }),
    dispose: safely(() => Promise.all([...prompted].map((session) => hook("SessionEnd", session)))),
  };
};
