// Node runs this before Gemini CLI, whose instruction files it has `jig hook gemini`
// clean as they are loaded. No hook could: BeforeModel is not shown the system
// prompt, nor the requests that pick a model or compress the conversation.
// jig writes the constant `settings` above this text.

const { execFile } = require("node:child_process");
const files = require("node:fs/promises");

const WITHHELD = "[jig hook failed, so this text is withheld. Ask the user to run `jig doctor`.]";
// Only these read for the prompt. A tool that edits the same file must get it as it is.
const LOADERS = /\bat (async )?(readGeminiMdFiles|processImports|processFlat|loadSkillFromFile)\d* /;

// Gemini's first process only starts a second, unless one of these is set. What the last one starts gets the user's own options.
if (process.env.GEMINI_CLI_NO_RELAUNCH || process.env.SANDBOX) {
  const options = process.env.NODE_OPTIONS?.replace(settings.option, "").trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;

  const { open, readFile } = files;
  const loading = () => LOADERS.test(new Error().stack);
  files.readFile = function (...args) {
    const read = readFile.apply(this, args);
    return loading() ? read.then(clean) : read;
  };
  // A skill is read through a handle, as bytes.
  files.open = function (...args) {
    const opened = open.apply(this, args);
    if (!loading()) return opened;
    return opened.then((handle) => {
      const read = handle.readFile.bind(handle);
      return Object.assign(handle, { readFile: async () => Buffer.from(await clean(await read())) });
    });
  };
  require("node:module").syncBuiltinESMExports();
}

function clean(text) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...settings.env }, timeout: 30_000, killSignal: "SIGKILL", maxBuffer: 128 << 20 };
    const child = execFile(settings.jig, ["hook", "gemini"], options, (failure, stdout) => {
      let reply;
      try {
        if (!failure) reply = JSON.parse(stdout);
      } catch {} // its message could quote the text
      resolve(reply?.unchanged ? text : (reply?.texts?.[0] ?? WITHHELD));
    });
    child.stdin.on("error", () => {}); // a hook that stops reading fails by its exit code
    child.stdin.end(JSON.stringify({ hook_event_name: "JigText", cwd: settings.cwd, texts: [String(text)] }));
  });
}
