// The playground is a plain client of /reset and /step. It plays a resumable episode, and keeps the token in
// this browser tab, so each visitor has an episode of their own that outlasts a reload.

const SERVER = new URL("..", location.href).href;
const STORE = `replan-web ${SERVER}`;
const FRESH = { tab: "try", tool: "check_plan", draft: '{"plan": []}', first: null, calls: [], reward: null };
const PATIENCE_MS = 5000;

const byId = (id) => document.getElementById(id);
const tabs = [...document.querySelectorAll("[role=tab]")];
let state = { ...FRESH, ...JSON.parse(sessionStorage.getItem(STORE)) };
let waiting = false;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(SERVER + path, body && post).catch(() => {
    throw new Error("The server does not answer. Your draft is kept: try again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail?.[0]?.msg ?? answer.detail);
  return answer;
}

/** The arguments as an object, or as the text that was typed, for the episode to say what is wrong with it. */
function typedArguments() {
  if (state.tool === "get_situation") return {};
  try {
    const typed = JSON.parse(state.draft);
    return typed?.constructor === Object ? typed : state.draft;
  } catch {
    return state.draft;
  }
}

async function reset() {
  const wish = { split: byId("split").value, index: byId("index").valueAsNumber, resumable: true };
  const { metadata } = await ask("reset", wish);
  change({ ...FRESH, tab: state.tab, draft: state.draft, first: { ...metadata, index: wish.index } });
}

async function call() {
  const sent = typedArguments();
  const { tool, first } = state;
  const action = { tool_name: tool, arguments: sent };
  const step = await ask("step", { action, episode_token: first.episode_token });
  const made = { tool, sent: typeof sent === "string" ? sent : JSON.stringify(sent) };
  change({
    calls: [{ ...made, reply: step.observation.result.content[0].text }, ...state.calls],
    reward: step.done ? (step.metadata.grade?.reward ?? 0) : null,
  });
  byId("calls").firstChild.scrollIntoView({ block: "nearest" });
}

function python() {
  const quoted = JSON.stringify; // a JSON string is also a Python string
  const sent = typedArguments();
  const text = quoted(typeof sent === "string" ? sent : JSON.stringify(sent));
  return `from openenv.core.generic_client import GenericEnvClient

with GenericEnvClient(${quoted(SERVER.slice(0, -1))}).sync() as env:
    env.reset(task_id=${quoted(state.first.task_id)})
    step = env.step({"tool_name": ${quoted(state.tool)}, "arguments": ${text}})
    print(step.observation["result"]["content"][0]["text"])
    print(step.reward, step.done)`;
}

function showTabs() {
  for (const tab of tabs) {
    const panel = byId(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== state.tab;
    tab.ariaSelected = String(!panel.hidden);
  }
}

function showEpisode({ first, calls, reward, tool, draft }) {
  byId("task").textContent = first.task_id;
  byId("instructions").textContent = first.instructions;
  byId("situation").textContent = first.situation;
  byId("call").elements.tool.value = tool;
  if (byId("arguments").value !== draft) byId("arguments").value = draft;
  byId("arguments").disabled = tool === "get_situation";
  byId("run").disabled = reward !== null;
  byId("python").textContent = python();
  byId("reward").textContent = reward === null ? "" : `The episode is over. Reward ${reward.toFixed(3)}`;
  const item = (made) =>
    element("li", {}, element("code", {}, `${made.tool}(${made.sent})`), element("pre", {}, made.reply));
  byId("calls").replaceChildren(...calls.map(item));
}

function change(changes) {
  state = { ...state, ...changes };
  showTabs();
  byId("prompt").hidden = byId("call").hidden = !state.first;
  if (state.first) showEpisode(state);
  sessionStorage.setItem(STORE, JSON.stringify(state));
}

/** Do one thing at a time, and show what went wrong. */
async function attempt(job) {
  if (waiting) return;
  waiting = true;
  const say = (problem) => (byId("problem").textContent = problem);
  say("");
  const timer = setTimeout(say, PATIENCE_MS, "The server has not answered yet. It may be busy, or stuck.");
  say(await job().then(() => "", (error) => error.message));
  clearTimeout(timer);
  waiting = false;
}

function toolChoice({ name, description }) {
  const radio = element("input", { type: "radio", name: "tool", value: name });
  radio.onchange = () => change({ tool: name });
  return element("label", {}, radio, " ", element("code", {}, name), element("span", {}, description));
}

async function start() {
  const [info, listed] = await Promise.all([ask("healthz"), ask("step", { action: { type: "list_tools" } })]);
  document.title = `replan: ${info.world}`;
  document.querySelector("iframe").src = `../viewer/?embed#/tasks/${encodeURIComponent(info.world)}`;
  const splits = Object.entries(info.tasks).map(([split, size]) => new Option(`${split} (${size})`, split));
  byId("split").append(...splits, ...info.other_splits.map((split) => new Option(split)));
  byId("tools").append(...listed.observation.tools.map(toolChoice));
  if (state.first) {
    byId("split").value = state.first.split;
    byId("index").value = state.first.index;
  }
  change({});
}

for (const tab of tabs) tab.onclick = () => change({ tab: tab.getAttribute("aria-controls") });
for (const [id, job] of Object.entries({ reset, call })) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    attempt(job);
  };
}
// On a live task, the second click of a double click would commit the next stage unseen.
byId("run").onclick = (event) => event.detail < 2;
byId("arguments").oninput = (event) => change({ draft: event.target.value });
attempt(start);
