// Written by `continuity install --agent opencode`. It passes OpenCode's events to
// `continuity agent-hook opencode`, and lets everything through where that cannot be run.
import { execFile } from "node:child_process";

const GUARDED_TOOLS = ["write", "edit", "multiedit", "apply_patch", "patch", "bash"];
const REFUSED = 2;
const TIMEOUT_MILLISECONDS = 60000;
const NOT_RUNNING = "continuity could not be run, so nothing checks writes. Install continuity-hooks.";

function ask(event) {
  return new Promise((resolve) => {
    const options = { cwd: event.cwd, timeout: TIMEOUT_MILLISECONDS };
    const child = execFile("continuity", ["agent-hook", "opencode"], options, (error, stdout, stderr) =>
      resolve({ error, stdout, stderr }),
    );
    child.stdin?.on("error", () => {}); // The callback reports a program that did not start.
    child.stdin?.end(JSON.stringify(event));
  });
}

function briefingIn({ error, stdout }) {
  if (error) return NOT_RUNNING;
  const reply = JSON.parse(stdout || "{}");
  return reply.hookSpecificOutput?.additionalContext ?? reply.systemMessage;
}

export const ContinuityHooks = async ({ directory }) => {
  // Each of these goes by the session's id.
  const briefings = new Map();
  const agentTypes = new Map();
  const subagents = new Set();

  function send(name, session, fields = {}) {
    const event = { hook_event_name: name, session_id: session, cwd: directory, ...fields };
    if (subagents.has(session)) {
      event.agent_id = session;
      event.agent_type = agentTypes.get(session);
    }
    return ask(event);
  }

  return {
    event: async ({ event }) => {
      const { info, sessionID } = event.properties ?? {};
      if (event.type === "session.created" && info?.parentID) subagents.add(info.id);
      if (event.type === "session.compacted") briefings.delete(sessionID);
    },
    "chat.message": async (input) => {
      agentTypes.set(input.sessionID, input.agent);
      await send("UserPromptSubmit", input.sessionID); // For its checkpoint. The answer has no use.
    },
    // This runs for every request. A text that stays the same keeps the model's cache valid.
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!briefings.has(sessionID)) {
        briefings.set(sessionID, send("SessionStart", sessionID).then(briefingIn));
      }
      const briefing = await briefings.get(sessionID);
      if (briefing) output.system.push(briefing);
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await send("PreCompact", sessionID);
    },
    // OPENCODE alone is no sign of an agent in the terminal of OpenCode's window, which has no session.
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!GUARDED_TOOLS.includes(tool)) return;
      const answer = await send("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (answer.error?.code === REFUSED) throw new Error(answer.stderr);
    },
  };
};
