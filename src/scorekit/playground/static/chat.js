import { enliven, UNREACHABLE } from "./page.js";

const chat = document.getElementById("chat");
const composer = document.getElementById("composer");
const box = document.getElementById("message");

function earlierMessages() {
  return [...chat.querySelectorAll(".turn:has(> div > .notice[hidden])")].flatMap((turn) => [
    { role: "user", content: turn.querySelector(".question").textContent },
    { role: "assistant", content: turn.querySelector(".reply").textContent },
  ]);
}

async function* events(request) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(location.pathname, { method: "POST", headers, body: JSON.stringify(request) });
  if (!response.ok) return yield await response.json();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done; ) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function ask(message) {
  const thread = composer.dataset.thread;
  const request = { message, thread, history: earlierMessages(), settings: Object.fromEntries(new FormData(composer)) };
  const turn = document.getElementById("turn").content.firstElementChild.cloneNode(true);
  const [question, reply, notice, scores] = turn.querySelectorAll(".question, .reply, .notice, aside");
  question.textContent = message;
  reply.classList.add("busy");
  chat.lastElementChild.before(turn);
  turn.scrollIntoView({ block: "start" });
  history.replaceState(null, "", `?${new URLSearchParams({ thread })}`);
  let end = { error: UNREACHABLE };
  try {
    for await (const event of events(request)) {
      if ("text" in event) reply.append(event.text);
      else end = event;
    }
  } catch {
    // The error above stands.
  }
  reply.classList.remove("busy");
  if (end.answer) reply.textContent = end.answer;
  turn.scrollIntoView({ block: "start", behavior: "smooth" });
  Object.assign(notice, { hidden: !end.error, textContent: end.error });
  if (end.run) {
    scores.id = `scores-${end.run}`;
    Object.assign(scores.dataset, { poll: `/turns/${end.run}`, every: 1 });
    enliven(scores);
  }
}

composer.addEventListener("submit", async (event) => {
  event.preventDefault();
  const message = box.value.trim();
  if (!message || composer.ariaBusy === "true") return;
  box.value = "";
  composer.ariaBusy = "true";
  await ask(message);
  composer.ariaBusy = "false";
});

box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    composer.requestSubmit();
  }
});

// A draft outlasts the reload that an edit of the app causes.
box.value = sessionStorage.getItem(location.pathname) ?? "";
addEventListener("pagehide", () => sessionStorage.setItem(location.pathname, box.value));
