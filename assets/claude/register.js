// This mod has `jig hook claude` clean what no hook of Claude Code's can change:
// the text that it adds by itself, and the results of calls that failed. It
// decides nothing. Text that jig cannot clean is withheld. jig writes the
// constant `settings` above this text.

const WITHHELD = "[jig hook failed, so this text is withheld. Ask the user to run `jig doctor`.]";
const DOORS = ["tool-result", "tool-message", "command", "delivery"];

export function register(on) {
  const calls = new Map(); // by id, until their results come

  // jig starts Claude Code with its reminders off. So they only come on once they are cleaned.
  on("session.start", async ($, e, next) => {
    if (settings.remindersOff) await $.env.set("CLAUDE_CODE_DISABLE_ATTACHMENTS", undefined);
    if (settings.cwd) await $.env.set("JIG_CLAUDE_MOD", "loaded");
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

  on("session.append", { door: "response" }, (_, e, next) => {
    for (const block of e.message.content) if (block.type === "tool_use") calls.set(block.id, block);
    return next(e);
  });

  on("session.append", { door: DOORS }, async ($, e, next) => {
    const failed = e.message.content.find((block) => block.is_error);
    const call = calls.get(failed?.tool_use_id);
    // A command's output was cleaned as it ran, and again by the hook after it.
    const cleanedTwice = !failed && e.message.content.every((block) => calls.get(block.tool_use_id)?.name === "Bash");
    for (const block of e.message.content) calls.delete(block.tool_use_id);
    if (cleanedTwice) return next(e);
    const texts = [];
    rewrite(e, (text) => texts.push(text));
    const cleaned = await clean($, texts, call);
    return next(rewrite(e, () => cleaned.shift()));
  }).catch((_, e, next) => next(next.called ? e : rewrite(e, () => WITHHELD)));
}

// rewrite returns a row with each of its texts passed through change, in order.
function rewrite(e, change) {
  const blocks = (content) =>
    typeof content === "string"
      ? change(content)
      : content.map((block) => {
          if (block.type === "text") return { ...block, text: change(block.text) };
          return block.type === "tool_result" && block.content ? { ...block, content: blocks(block.content) } : block;
        });
  return { ...e, message: { ...e.message, content: blocks(e.message.content) } };
}

// clean returns the texts as the model may see them. call is the one that they come from, if it failed.
async function clean($, texts, call) {
  if (texts.length === 0) return texts;
  try {
    // An installed copy has no folder of its own, and stands down beside a worker's.
    if (!settings.cwd && (await $.env.get("JIG_CLAUDE_MOD"))) return texts;
    const cwd = settings.cwd ?? (await $.session.cwd());
    const event = { hook_event_name: "JigText", cwd, texts, tool_name: call?.name, tool_input: call?.input };
    const run = await $.process.run([settings.jig, "hook", "claude"], { stdin: JSON.stringify(event), env: settings.env });
    const reply = JSON.parse(run.stdout);
    if (run.exitCode === 0 && (reply.unchanged || reply.texts.length === texts.length)) return reply.texts ?? texts;
  } catch {} // its message could quote the text
  return texts.map(() => WITHHELD);
}
