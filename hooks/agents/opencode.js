// Written by `memtui install`; `memtui uninstall` removes it.
// OpenCode 1 calls `server` and OpenCode 2 calls `setup`, so this file outlives an upgrade.
import { spawn } from "node:child_process";

const COMMANDS = {/* filled in by the installer */};
const TIMEOUT_MS = 5000;

// An error thrown by a plugin fails the person's turn.
const quietly = (action) => async (...values) => {
  try {
    return await action(...values);
  } catch {}
};

function launch(event, payload, options) {
  const [program, ...args] = COMMANDS[event];
  const child = spawn(program, args, { windowsHide: true, ...options });
  child.on("error", () => {});
  child.stdin.on("error", () => {});
  child.stdin.end(JSON.stringify(payload));
  return child;
}

const ask = quietly((event, payload) => new Promise((resolve) => {
  const child = launch(event, payload, { stdio: ["pipe", "pipe", "ignore"] });
  const chunks = [];
  const timer = setTimeout(() => {
    resolve("");
    child.kill("SIGKILL");
  }, TIMEOUT_MS);
  const finish = (text) => {
    clearTimeout(timer);
    resolve(text);
  };
  child.on("error", () => finish(""));
  child.on("close", (code) => finish(code === 0 ? Buffer.concat(chunks).toString().trim() : ""));
  child.stdout.on("data", (chunk) => chunks.push(chunk));
}));

// `describe` gives a session's record, which names a parent if the session is a sub-agent's.
function memory(cwd, describe) {
  const briefs = new Map();
  const isChild = async (id) => Boolean((await quietly(describe)(id))?.parentID);

  function brief(id) {
    if (!briefs.has(id)) {
      briefs.set(id, isChild(id).then((child) => !child && ask("start", { session_id: id, cwd })));
    }
    return briefs.get(id);
  }

  async function recall(id, prompt) {
    if (await isChild(id)) return "";
    await brief(id); // first, so that recall leaves out what the brief says
    return ask("prompt", { session_id: id, cwd, prompt });
  }

  // OpenCode may exit at once after a turn, so nothing is awaited before this starts.
  function capture(id) {
    const options = { detached: true, stdio: ["pipe", "ignore", "ignore"] };
    launch("stop", { session_id: id, cwd }, options).unref();
  }

  return { brief, recall, capture, compacted: (id) => briefs.delete(id) };
}

async function server({ client, directory }) {
  const describe = async (id) => (await client.session.get({ path: { id } })).data;
  const { brief, recall, capture, compacted } = memory(directory, describe);
  return {
    "experimental.chat.system.transform": quietly(async ({ sessionID }, { system }) => {
      const text = sessionID && (await brief(sessionID));
      if (text) system.push(text);
    }),
    "chat.message": quietly(async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const { id, messageID } = parts.at(-1);
      if (!typed.length || !id || !messageID) return; // a part without ids fails the turn
      const text = await recall(sessionID, typed.map((part) => part.text).join("\n"));
      if (!text) return;
      parts.push({ id: `${id}m`, sessionID, messageID, type: "text", synthetic: true, text });
    }),
    event: quietly(({ event }) => {
      if (event.type === "session.idle") capture(event.properties.sessionID);
      if (event.type === "session.compacted") compacted(event.properties.sessionID);
    }),
  };
}

async function setup(context) {
  const describe = (sessionID) => context.session.get({ sessionID });
  const { brief, recall, capture, compacted } = memory(context.location.directory, describe);
  const recalled = new Map(); // by message: version 2 stores nothing that a plugin adds

  await context.session.hook("prompt", quietly(async ({ sessionID, messageID, prompt }) => {
    const text = await recall(sessionID, prompt.text);
    if (text) recalled.set(messageID, text);
  }));
  await context.session.hook("context", quietly(async ({ sessionID, system, messages }) => {
    const add = (parts, text) => {
      if (text && !parts.some((part) => part.text === text)) parts.push({ type: "text", text });
    };
    add(system, await brief(sessionID));
    for (const message of messages) add(message.content, recalled.get(message.id));
  }));

  const notice = quietly(({ type, data }) => {
    if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) capture(data.sessionID);
    if (type === "session.compaction.ended") compacted(data.sessionID);
  });
  quietly(async () => {
    for await (const event of context.event.subscribe()) notice(event);
  })();
}

export default { id: "memtui", server, setup: quietly(setup) };
