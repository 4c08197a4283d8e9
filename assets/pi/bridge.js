// The bridge passes Pi's events to `jig hook pi` and carries out the replies.
// It decides nothing. Without a reply that it understands, a call is blocked
// and a result is withheld. jig writes the constant `settings` above this text.

import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { VERSION } from "@earendil-works/pi-coding-agent";

const LAUNCHED = Symbol.for("jig.launched");
const WITHHELD = "[jig hook failed, so this text is withheld. Ask the user to run `jig doctor`.]";
const REPLY_MS = 30_000; // longer than jig gives itself, unless it asks a person

export default function (pi) {
  // Pi loads a worker's copy first, so an installed one knows to stand down.
  if (settings.launched) globalThis[LAUNCHED] = true;
  else if (globalThis[LAUNCHED]) return;

  governCalls(pi);
  cleanInstructions(pi);
  cleanTypedCommands(pi);
  followSession(pi);
  if (settings.server) pi.registerMcpServer(settings.server.name, settings.server.config);
  if (settings.trust) {
    pi.on("project_trust", ({ cwd }) => ({ trusted: cwd === settings.trust.cwd ? settings.trust.trusted : "undecided" }));
  }
}

function governCalls(pi) {
  pi.on("tool_call", async (event, ctx) => {
    try {
      const reply = await hook(event, ctx, ["input"], { signal: ctx.signal, timeout: settings.waitMs });
      Object.assign(event.input, reply.input);
      // An extension's own tool may well change its arguments as it runs.
      if (/^(bash|read|write|edit|grep|find|ls|mcp__.*)$/.test(event.toolName)) seal(event.input);
    } catch (error) {
      return { block: true, reason: error.message };
    }
  });

  // Esc does not end this hook, since the output so far still needs cleaning.
  pi.on("tool_result", async (event, ctx) => {
    let reply;
    try {
      const pictures = event.content?.filter((block) => block.type === "image").map((block) => block.data);
      reply = await hook(event, ctx, ["content", "details", "structuredContent", "message"], { pictures });
      tell(pi, reply.message);
    } catch (error) {
      reply = { content: [{ type: "text", text: `The call ran, but its result is withheld. ${error.message}` }], details: {} };
    }
    if (!reply.content) return;
    await replaceSavedOutput(event.details?.fullOutputPath, reply.structuredContent);
    return { content: reply.content, details: reply.details, structuredContent: reply.structuredContent };
  });
}

// cleanInstructions covers the files that Pi reads for the model by itself. They
// are cleaned before they enter the session, so no later request costs anything.
function cleanInstructions(pi) {
  pi.on("before_agent_start", async ({ systemPromptOptions: options }, ctx) => {
    await clean(ctx, [
      ...["customPrompt", "appendSystemPrompt", "forceSystemPrompt"].map((key) => [options, key]),
      ...options.contextFiles.map((file) => [file, "content"]),
      ...options.skills.map((skill) => [skill, "description"]),
    ]);
  });
  // Pi puts a skill, a template or an @file that a person names into their message.
  const typed = new Set();
  pi.on("input", ({ text }) => void typed.add(text));
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "user" || !Array.isArray(message.content)) return;
    const content = message.content.map((block) => ({ ...block }));
    const inlined = content.filter(({ text }) => text && (!typed.delete(text) || /<(skill|file) name="/.test(text)));
    if (inlined.length === 0) return;
    await clean(ctx, inlined.map((block) => [block, "text"]));
    return { message: { ...message, content } };
  });
}

// cleanTypedCommands covers the output of a person's ! command. No event comes
// as it enters the session, so it is cleaned on each way from there to a model.
function cleanTypedCommands(pi) {
  const known = new Map(); // what the model may see of each output
  const cleanAll = async (messages, ctx) => {
    for (const message of messages) {
      if (message?.role !== "bashExecution" || message.excludeFromContext) continue;
      const raw = message.output;
      if (known.has(raw)) message.output = known.get(raw);
      else await clean(ctx, [[message, "output"]]);
      if (message.output !== WITHHELD) known.set(raw, message.output);
    }
  };
  pi.on("context", async ({ messages }, ctx) => {
    if (!messages.some((message) => message.role === "bashExecution")) return;
    await cleanAll(messages, ctx);
    return { messages };
  });
  pi.on("session_before_compact", ({ preparation: p }, ctx) => cleanAll([...p.messagesToSummarize, ...p.turnPrefixMessages], ctx));
  pi.on("session_before_tree", ({ preparation: p }, ctx) => cleanAll(p.entriesToSummarize.map((entry) => entry.message), ctx));
}

// clean replaces the text at each [object, key] with what the model may see of it.
async function clean(ctx, places) {
  places = places.filter(([object, key]) => object[key]);
  if (places.length === 0) return;
  const event = { type: "JigText", texts: places.map(([object, key]) => object[key]) };
  const reply = await hook(event, ctx, ["texts", "unchanged"]).catch(() => ({}));
  if (!reply.unchanged) places.forEach(([object, key], i) => (object[key] = reply.texts?.[i] ?? WITHHELD));
}

function followSession(pi) {
  let messages = []; // the usage that jig has yet to hear of
  let said, error; // of the model's latest reply
  let ended; // jig knows that this run is over
  let owed; // a note that the very next request must hold

  const report = async (event, ctx) => (await hook(event, ctx, ["message"])).message;
  const end = (event, ctx) => report({ ...event, said, contextWindow: ctx.model?.contextWindow, messages: messages.splice(0) }, ctx);
  const count = ({ usage, responseId, responseModel, model, timestamp }, ctx) => {
    if (usage) messages.push({ usage, responseId, timestamp, model: responseModel ?? model ?? ctx.model?.id });
  };

  pi.on("session_start", async ({ type, reason }, ctx) => {
    if (reason === "reload") return;
    const resumed = ctx.sessionManager.getBranch().some((entry) => entry.message?.role === "user");
    tell(pi, await report({ type, reason, resumed }, ctx));
  });
  pi.on("before_agent_start", async ({ type, prompt }, ctx) => ({ message: await report({ type, prompt }, ctx) }));
  pi.on("input", async ({ type, text, streamingBehavior }, ctx) => {
    // A message that joins a run under way has no before_agent_start.
    if (streamingBehavior) tell(pi, await report({ type, text, streamingBehavior }, ctx));
  });
  pi.on("agent_start", () => {
    ended = false;
  });
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role === "assistant") {
      said = message.content.flatMap((block) => block.text ?? []).join("\n\n");
      error = message.stopReason === "error" ? message.errorMessage || "no reason given" : undefined;
    }
    count(message, ctx);
  });

  // In the middle of a run, Pi stores a message only after the next reply. To
  // steer with it instead could start a turn, or put it behind a person's.
  pi.on("session_compact", async ({ type, reason, compactionEntry }, ctx) => {
    count({ usage: compactionEntry.usage, timestamp: Date.now() }, ctx);
    owed = await report({ type, reason }, ctx);
    if (owed) owed.details = compactionEntry.id;
    tell(pi, owed);
  });
  pi.on("context", (event) => {
    const note = owed;
    owed = undefined;
    if (!note || event.messages.some((message) => message.details === note.details)) return;
    return { messages: [...event.messages, { role: "custom", timestamp: Date.now(), ...note }] };
  });

  pi.on("agent_before_settle", async ({ type, outcome, entries, continue: prolonged }, ctx) => {
    if (outcome !== "completed" || prolonged) return;
    const message = await end({ type }, ctx);
    ended = !message;
    if (message) return { entries: [...entries, { type: "custom_message", ...message }], continue: true };
  });
  pi.on("agent_settled", async ({ type, aborted }, ctx) => {
    if (!ended) await end({ type, aborted, error }, ctx);
    ended = false;
  });
  pi.on("session_shutdown", async ({ type, reason }, ctx) => {
    await end({ type, reason }, ctx);
  });

  // A dialog may float above an input line that looks ready, so the footer says so.
  pi.on("ui_prompt_start", async ({ type }, ctx) => {
    if (settings.launched) ctx.ui.setStatus("jig", settings.dialogMark);
    await report({ type }, ctx);
  });
  pi.on("ui_prompt_end", (_, ctx) => ctx.ui.setStatus("jig", undefined));
}

// tell adds a message to the conversation, and starts no turn.
function tell(pi, message) {
  if (message) pi.sendMessage(message, { triggerTurn: false });
}

// hook returns jig's reply, which holds only the given keys, or throws. jig
// gets a token in place of each picture's bytes.
async function hook(event, ctx, keys, { pictures = [], ...options } = {}) {
  const tokens = pictures.map((_, i) => `jig:picture:${i}`);
  const swap = (from, to) => (_, value) => to[from.indexOf(value)] ?? value;
  const envelope = { hook_event_name: event.type, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, version: VERSION, event };
  const { failure, stdout } = await run(JSON.stringify(envelope, swap(pictures, tokens)), options);
  if (!failure && stdout === "") return {};

  let reply;
  try {
    reply = JSON.parse(stdout, swap(tokens, pictures));
  } catch {} // its message would quote the output
  if (reply?.block === true) throw new Error(String(reply.reason));
  if (failure) throw new Error(`jig hook failed (${failure.signal ?? failure.code}). Ask the user to run \`jig doctor\`.`);
  if (!understood(reply, [...keys, "notice"])) throw new Error("jig hook failed (its reply made no sense). Ask the user to run `jig doctor`.");
  if (reply.notice) ctx.ui.notify(reply.notice, "info");
  return reply;
}

function understood(reply, keys) {
  const given = Object.keys(reply ?? {});
  const valid = {
    input: () => typeof reply.input?.command === "string",
    message: () => typeof reply.message?.content === "string",
    notice: () => typeof reply.notice === "string",
    content: () => Array.isArray(reply.content),
    texts: () => Array.isArray(reply.texts),
    unchanged: () => reply.unchanged === true,
    details: () => "content" in reply,
    structuredContent: () => "content" in reply,
  };
  return given.length > 0 && given.every((key) => keys.includes(key) && valid[key]());
}

function run(payload, options) {
  return new Promise((resolve) => {
    const limits = { timeout: REPLY_MS, killSignal: "SIGKILL", maxBuffer: 128 << 20, ...options };
    const env = { ...process.env, ...settings.env };
    const child = execFile(settings.jig, ["hook", "pi"], { env, ...limits }, (failure, stdout) => resolve({ failure, stdout }));
    child.stdin.on("error", () => {}); // a hook that stops reading fails by its exit code
    child.stdin.end(payload);
  });
}

// seal keeps later extensions from changing what jig has judged. Pi blocks a
// call whose handler throws.
function seal(object) {
  for (const [key, value] of Object.entries(object)) {
    if (value && typeof value === "object") seal(value);
    Object.defineProperty(object, key, {
      get: () => value,
      set(next) {
        if (next !== value) throw new Error(`jig blocked this call: a Pi extension changed its ${key} after jig had judged it.`);
      },
    });
  }
  Object.freeze(object);
}

// Pi saves a long output to a temporary file, and tells the model where.
async function replaceSavedOutput(path, cleaned) {
  try {
    if (!path || dirname(path) !== tmpdir() || !basename(path).startsWith("pi-")) return;
    const text = cleaned?.output ?? cleaned?.content?.map((block) => block.text ?? "").join("\n");
    await writeFile(path, text ?? "jig removed this copy of the output, which had not been cleaned.\n");
  } catch {} // a throw would let the raw result through
}
