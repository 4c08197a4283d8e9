// Node runs this before Gemini CLI. It has `jig hook gemini` clean each request
// as it leaves for a model, so it does not matter how a text got there. No hook
// could: BeforeModel is not shown the system prompt, nor the requests that pick
// a model or compress the conversation. To clean, it relies only on Node's API and
// the model's. jig writes the constant `settings` above this text.

const { execFile } = require("node:child_process");
const { createHash } = require("node:crypto");
const { readdirSync, readFileSync } = require("node:fs");
const { homedir } = require("node:os");
const { basename, join } = require("node:path");

const TO_A_MODEL = /:(generateContent|streamGenerateContent|countTokens|embedContent|batchEmbedContents)\b/;
const NOT_SENT = "jig could not clean this request, so it was not sent. Run `jig doctor`.";
// By a text's digest: what the model may see of it, or null for all. Each request repeats the conversation.
const cleaned = new Map();

// Gemini's first process only starts a second, unless one of these is set. What the last one starts gets the user's own options.
if (process.env.GEMINI_CLI_NO_RELAUNCH || process.env.SANDBOX) {
  const name = basename(__filename);
  const own = new RegExp(String.raw`(?:^|\s)(?:--require|-r)[= ]+(?:"(?:[^"\\]|\\.)*${name}"|\S*${name})`, "g");
  const options = process.env.NODE_OPTIONS?.replace(own, "").trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
  process.env[settings.variable] = "loaded";
}
coverFetch(); // for an API key, and Vertex AI
coverRequest(require("node:http")); // for a Google login
coverRequest(require("node:https"));
require("node:module").syncBuiltinESMExports();

// A page that the model fetches may well have a method's name in its address.
function isForModel(method, address) {
  return /^post$/i.test(method) && TO_A_MODEL.test(address);
}

function coverFetch() {
  const { fetch } = globalThis;
  globalThis.fetch = async (target, init) => {
    if (!isForModel(init?.method ?? target.method, target.url ?? target)) return fetch(target, init);
    const body = typeof init?.body === "string" ? init.body : await new Request(target, init).text();
    return fetch(target, { ...init, body: await cleanBody(body) });
  };
}

function coverRequest(module) {
  const { request } = module;
  module.request = (...args) => {
    const outgoing = request(...args);
    if (isForModel(outgoing.method, outgoing.path)) holdBack(outgoing);
    return outgoing;
  };
}

// holdBack collects a request's body, and sends it cleaned once it is whole.
function holdBack(outgoing) {
  const chunks = [];
  const end = outgoing.end.bind(outgoing);
  const take = (args) => {
    const [chunk, encoding] = args.filter((arg) => typeof arg !== "function");
    if (chunk) chunks.push(Buffer.from(chunk, encoding));
    return args.find((arg) => typeof arg === "function");
  };
  outgoing.removeHeader("content-length"); // now, since a proxy's agent may fix the headers early
  outgoing.write = (...args) => {
    const done = take(args);
    if (done) process.nextTick(done);
    return true;
  };
  outgoing.end = (...args) => {
    const done = take(args);
    const send = (body) => {
      if (!outgoing.headersSent) outgoing.setHeader("content-length", Buffer.byteLength(body));
      end(body, done);
    };
    cleanBody(Buffer.concat(chunks).toString()).then(send).catch((error) => outgoing.destroy(error));
    return outgoing;
  };
}

// cleanBody returns a request as it may be sent, or throws.
async function cleanBody(body) {
  try {
    const request = JSON.parse(body);
    const places = findTexts(request, false, []);
    const fresh = new Map(places.filter(({ digest }) => !cleaned.has(digest)).map(({ digest, text }) => [digest, text]));
    if (fresh.size > 0) {
      const texts = await clean([...fresh.values()]);
      [...fresh].forEach(([digest, text], i) => cleaned.set(digest, texts[i] === text || wasTyped(text) ? null : texts[i]));
    }
    const changed = places.filter(({ digest }) => cleaned.get(digest) !== null);
    if (changed.length > 0 && repairsAnEdit(request)) throw new Error("the reply could hold a placeholder");
    for (const { object, key, digest } of changed) object[key] = cleaned.get(digest);
    process.env[settings.variable] = "cleaning";
    return changed.length > 0 ? JSON.stringify(request) : body;
  } catch {
    throw new Error(NOT_SENT); // the cause could quote the text
  }
}

// wasTyped reports whether a text is a whole message of a person's, who may
// give the model a key on purpose. If Gemini keeps no history of it, it is cleaned.
function wasTyped(text) {
  const plain = (words) => words.replace(/[\s\\]/g, ""); // Gemini changes these round an @
  const message = plain(text.replace(/^<hook_context>[^<]*<\/hook_context>/, ""));
  const projects = join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini", "tmp");
  const orNone = (read) => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  const history = (project) => orNone(() => JSON.parse(readFileSync(join(projects, project, "logs.json"))).map((entry) => plain(entry.message)));
  const argued = process.argv.slice(2).map((word) => plain(word.replace(/^--prompt[\w-]*=/, "")));
  return argued.includes(message) || orNone(() => readdirSync(projects)).some((project) => history(project).includes(message));
}

// With tools.disableLLMCorrection off, Gemini has a model repair an edit, and writes the reply
// to the file with no hook. If that request fails, it goes on with the edit as it was.
function repairsAnEdit(request) {
  const fields = (request.request ?? request).generationConfig?.responseJsonSchema?.properties;
  return Boolean(fields?.replace ?? fields?.corrected_string_escaping);
}

// findTexts adds to places all prose, and every string of a call's result. The
// model's own turns stay as they are, since it signs them.
function findTexts(object, inResult, places) {
  if (!inResult && object.role === "model") return places;
  for (const [key, value] of Object.entries(object)) {
    if (value && typeof value === "object") {
      if (key !== "inlineData") findTexts(value, inResult || key === "response", places);
    } else if (value && typeof value === "string" && (inResult || key === "text" || key === "description")) {
      places.push({ object, key, text: value, digest: createHash("sha256").update(value).digest("base64") });
    }
  }
  return places;
}

async function clean(texts) {
  const stdout = await new Promise((resolve, reject) => {
    const options = { env: { ...process.env, ...settings.env }, timeout: 30_000, killSignal: "SIGKILL", maxBuffer: 128 << 20 };
    const child = execFile(settings.jig, ["hook", "gemini"], options, (failure, output) => (failure ? reject(failure) : resolve(output)));
    child.stdin.on("error", () => {}); // a hook that stops reading fails by its exit code
    child.stdin.end(JSON.stringify({ hook_event_name: "JigText", cwd: settings.cwd ?? process.cwd(), texts }));
  });
  const reply = JSON.parse(stdout);
  if (reply.unchanged) return texts;
  if (reply.texts.length !== texts.length) throw new Error("the reply does not fit");
  return reply.texts;
}
