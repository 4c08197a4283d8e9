// This mod has `jig hook claude` clean what no hook of Claude Code's can change:
// the text that it adds by itself, the results of calls that failed, and any
// result whose hook was killed. It decides nothing. Text that jig cannot clean
// is withheld. jig writes the constant `settings` above this text.

const WITHHELD = "[jig hook failed, so this text is withheld. Ask the user to run `jig doctor`.]";
const BILLING = /^x-anthropic-billing-header: .*$/; // a system text that can differ in each request
const DOORS = ["tool-result", "tool-message", "command", "delivery"];

export function register(on) {
  const calls = new Map(); // by id, until their results come
  const replaced = new Set(); // the ids of those whose results a hook has replaced
  const systems = new Map(); // what the model may see of each text in a system prompt

  // jig starts Claude Code with its reminders off. So they only come on once they are cleaned.
  on("session.start", async ($, e, next) => {
    if (settings.remindersOff) await $.env.set("CLAUDE_CODE_DISABLE_ATTACHMENTS", undefined);
    if (settings.cwd) await $.env.set("JIG_CLAUDE_MOD", "loaded");
    else await $.env.set("JIG_CLAUDE_INSTALLED_MOD", "loaded");
    return next(e);
  });

  on("prompt.attachment", async ($, e, next) => {
    const result = await next(e);
    if (!result.text || e.type === "queued_command") return result; // which a person has typed
    return { ...result, text: (await clean($, [result.text]))[0] };
  }).catch(() => ({ text: WITHHELD }));

  on("prompt.context", async ($, e, next) => {
    const result = await next(e);
    const texts = await clean($, result.blocks.map((block) => block.text));
    if (result.blocks.every((block, i) => block.text === texts[i])) return result;
    return { blocks: result.blocks.map((block, i) => ({ ...block, text: texts[i] })) };
  }).catch(() => ({ blocks: [] }));

  on("skill.prompt", async ($, e, next) => {
    const result = await next(e);
    return { ...result, text: (await clean($, [result.text]))[0] };
  }).catch(() => ({ text: WITHHELD }));

  on("session.append", { door: "response" }, (_, e, next) => {
    for (const block of e.message.content) if (block.type === "tool_use") calls.set(block.id, block);
    return next(e);
  });

  on("classic.PostToolUse", async (_, e, next) => {
    const result = await next(e);
    if (result.updatedToolOutput !== undefined) replaced.add(e.tool_use_id);
    return result;
  });

  on("session.append", { door: DOORS }, async ($, e, next) => {
    const { content } = e.message;
    // A server's result that no hook has replaced may be one whose hook was killed, so it may still need masking.
    const raw = content.find(({ is_error, tool_use_id: id }) => is_error || (calls.get(id)?.name.startsWith("mcp__") && !replaced.has(id)));
    const call = calls.get(raw?.tool_use_id);
    // A worker's command was cleaned as it ran, and again by the hook after it.
    const cleanedTwice = settings.cwd && !raw && content.every((block) => calls.get(block.tool_use_id)?.name === "Bash");
    for (const { tool_use_id: id } of content) calls.delete(id), replaced.delete(id);
    if (cleanedTwice) return next(e);
    return next(withContent(e, await cleanBlocks($, content, call)));
  }).catch((_, e, next) => next(next.called ? e : withContent(e, withhold(e.message.content))));

  // No other event holds a subagent's system prompt, or the page that WebFetch has a model sum up.
  on("http.fetch", async ($, e, next) => {
    if (next.origin.plugin !== "engine" || typeof e.init?.body !== "string") return next(e);
    const request = parse(e.init.body);
    if (!Array.isArray(request?.messages)) return next(e); // which is not for a model
    const change = {};
    if (request.system) {
      const known = new Map(systems); // which another request may clear meanwhile
      const fresh = [];
      rewrite(request.system, (text) => known.has(text) || BILLING.test(text) || fresh.push(text));
      const cleaned = await clean($, fresh);
      if (systems.size > 100) systems.clear();
      fresh.forEach((text, i) => {
        known.set(text, cleaned[i]);
        if (cleaned[i] !== WITHHELD) systems.set(text, cleaned[i]);
      });
      const system = rewrite(request.system, (text) => known.get(text) ?? text);
      if (JSON.stringify(system) !== JSON.stringify(request.system)) change.system = system;
    }
    if (!request.tools?.length && request.messages?.length === 1) {
      const [message] = request.messages;
      const content = await cleanBlocks($, message.content, [...calls.values()].find((call) => call.name === "WebFetch"));
      if (JSON.stringify(content) !== JSON.stringify(message.content)) change.messages = [{ ...message, content }];
    }
    if (Object.keys(change).length === 0) return next(e);
    return next({ ...e, init: { ...e.init, body: JSON.stringify({ ...request, ...change }) } });
  }).catch((_, e, next) => (next.called ? next(e) : { deny: "jig could not clean this request. Run `jig doctor`." }));
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {}
}

const withContent = (e, content) => ({ ...e, message: { ...e.message, content } });
const withhold = (content) => rewrite(content, () => WITHHELD, () => false);

// rewrite passes each text of some blocks through change, in order, and leaves out the pictures that keep refuses.
function rewrite(content, change, keep = () => true) {
  if (typeof content === "string") return change(content);
  return content
    .filter((block) => block.type !== "image" || keep())
    .map((block) => {
      if (block.type === "text") return { ...block, text: change(block.text) };
      return block.type === "tool_result" && block.content ? { ...block, content: rewrite(block.content, change, keep) } : block;
    });
}

async function cleanBlocks($, content, call) {
  const [texts, pictures] = [[], []];
  rewrite(content, (text) => texts.push(text), () => pictures.push(true));
  const cleaned = await clean($, texts, call, call && pictures.length);
  return cleaned[0] === WITHHELD ? withhold(content) : rewrite(content, () => cleaned.shift());
}

// clean returns the texts as the model may see them. call is the one that they come from, if no hook has cleaned them.
async function clean($, texts, call, pictures) {
  if (texts.length === 0 && !pictures) return texts;
  try {
    // An installed copy has no folder of its own, and stands down beside a worker's.
    if (!settings.cwd && (await $.env.get("JIG_CLAUDE_MOD"))) return texts;
    const cwd = settings.cwd ?? (await $.session.cwd());
    const event = { hook_event_name: "JigText", cwd, texts, pictures, tool_name: call?.name, tool_input: call?.input };
    const run = await $.process.run([settings.jig, "hook", "claude"], { stdin: JSON.stringify(event), env: settings.env });
    const reply = JSON.parse(run.stdout);
    if (run.exitCode === 0 && (reply.unchanged || reply.texts.length === texts.length)) return reply.texts ?? texts;
  } catch {} // its message could quote the text
  return [WITHHELD, ...texts.slice(1).map(() => WITHHELD)];
}
