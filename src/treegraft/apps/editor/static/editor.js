// The page holds one sentence, as the server describes it. Users' text enters it only as text, and
// in the drawing, which the server has escaped.

import { call, download, isOn } from "./api.js";
import { ask, element, expect, isAsking, typedEarly } from "./dialog.js";
import { MEANINGS } from "./meanings.js";
import { showProgress } from "./progress.js";

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const UNSEEN = 500; // milliseconds after a sentence appears in which Enter does not accept it
const EDGE = 40; // pixels from the tree's side, within which dragging scrolls it
let view = null;
let word = 1;
let shownAt = 0;
const finished = []; // the sentences that this tab has just accepted or skipped

function show(next) {
  if (next.id !== view?.id) word = 1;
  view = next;
  if (view.notice) $("#notice").textContent = view.notice;
  history.replaceState(null, "", `#${encodeURIComponent(view.id)}`);
  $("#place").textContent = `Sentence ${view.place} of ${view.total} (${view.id}): ${view.status}`;
  $("#text").textContent = view.text;
  $("#note").textContent = view.note && `Note: ${view.note}`;
  $("[data-action=remove]").textContent = view.status === "removed" ? "Put back" : "Remove";
  $("#text").dir = $("#words").dir = $("#tree").dir = view.rightToLeft ? "rtl" : "ltr";
  const words = view.forms.map((form, index) => {
    const shown = element("bdi", form, { onclick: () => choose(index + 1) });
    shown.dataset.number = index + 1;
    shown.classList.toggle("asked", view.asked.includes(index + 1));
    return shown;
  });
  $("#words").replaceChildren(...words.flatMap((span) => [span, " "]));
  $("#translations").replaceChildren(...view.translations.map((text) => element("div", text, { dir: "auto" })));
  const scrolled = $("#tree").scrollLeft;
  $("#tree").innerHTML = view.svg;
  $("#tree").scrollTo(scrolled, $("#tree").scrollHeight);
  for (const [selector, cell] of [[".arc", "head"], [".tag", "upos"], [".lemma", "lemma"]]) {
    for (const part of all(`#tree ${selector}`)) part.classList.toggle("fixed", view.fixed[cell][part.dataset.word - 1]);
  }
  const problems = view.problems.map(([number, rule]) => {
    $(`#tree rect[data-word="${number}"]`).classList.add("problem");
    const item = element("li", "", { onclick: () => choose(number) });
    item.append(element("bdi", view.forms[number - 1]), `: ${rule}`);
    return item;
  });
  $("#problems").replaceChildren(...problems);
  choose(word);
}

function choose(number) {
  word = Math.max(1, Math.min(number, view.forms.length));
  const head = view.cells.head[word - 1];
  for (const part of all("#tree [data-word]")) {
    part.classList.toggle("chosen", Number(part.dataset.word) === word);
    part.classList.toggle("head", part.dataset.word === head);
  }
  all("#words bdi").forEach((span, index) => span.classList.toggle("chosen", index + 1 === word));
  $("#tree rect.chosen").scrollIntoView({ block: "nearest", inline: "nearest" });
  $("#form").textContent = view.forms[word - 1];
  const gloss = $("#word [data-action=gloss] bdi");
  gloss.textContent = view.glosses[word - 1] || "_";
  gloss.classList.toggle("lent", view.lent[word - 1]);
  for (const [name, cells] of Object.entries(view.cells)) {
    const shown = $(`#word [data-action=${name}] bdi`);
    shown.textContent = name === "head" ? nameOf(head) : cells[word - 1];
    shown.classList.toggle("fixed", view.fixed[name][word - 1]);
  }
}

const nameOf = (head) => (head === "0" ? "root" : (view.forms[head - 1] ?? "_"));
const go = async (way, id = view?.id ?? named()) => show(await call("sentence", { go: way, id }));
const named = () => decodeURIComponent(location.hash.slice(1));

function send(action, value = "") {
  const { id, version, cells } = view;
  return call("edit", {}, { id, version, cells, action, word, value });
}

async function edit(action, value = "") {
  if (value === null) return;
  show(await send(action, value));
  await go("here");
}

async function finish(action) {
  show(await send(action));
  finished.push(view.id);
  await go(isOn("inOrder") ? "on" : "best");
  shownAt = performance.now();
  if (!isOn("inOrder") && view.status === "accepted") $("#place").append(". So are all the others: export them, or add a text");
}

// Nothing is accepted that is not on the page.
async function acceptAll() {
  if (isOn("morphology")) return finish("accept_all");
  await toggle("morphology");
  shownAt = performance.now();
  $("#notice").textContent = "Here are the lemmas and features. Do that again to accept them with the tree.";
}

const percent = (share) => (share === undefined ? "" : `${Math.round(100 * share)}%`);
const LEAVE = { value: "", columns: ["_", "", "leave it to the parser"] };

function askHead() {
  const shares = new Map(view.choices?.head[word - 1]);
  const heads = new Set([...shares.keys(), "0", ...view.forms.map((_, index) => String(index + 1))]);
  heads.delete(String(word));
  const options = [...heads].map((value) => ({
    value,
    columns: [nameOf(value), percent(shares.get(value)), value === "0" ? MEANINGS.root : `word ${value}`],
  }));
  const find = (typed) => [
    ...options.filter(({ value }) => value === typed),
    ...options.filter(({ value }) => value !== typed && nameOf(value).toLowerCase().includes(typed.toLowerCase())),
    ...(["", "_"].includes(typed) ? [LEAVE] : []),
  ];
  return ask("Its head: choose, or type a word or its number", { find, present: view.cells.head[word - 1] });
}

// The parser's choices, then UD's other values, and last whatever is typed.
function askAmong(name, question) {
  const shares = new Map(view.choices?.[name]?.[word - 1]);
  const present = view.cells[name][word - 1];
  const universal = Object.keys(MEANINGS).filter((key) => (key === key.toUpperCase()) === (name === "upos"));
  const option = (value) => ({
    value,
    columns: [value, percent(shares.get(value)), MEANINGS[value.split(":")[0]] ?? "not one of UD's"],
  });
  function find(typed) {
    const known = [...new Set([...shares.keys(), ...universal, ...(present === "_" ? [] : [present])])];
    const exact = known.filter((value) => value.toLowerCase() === typed.toLowerCase());
    const begun = known.filter((value) => value.toLowerCase().startsWith(typed.toLowerCase()));
    const options = [...new Set([...exact, ...begun])].map(option);
    return [...options, ...(["", "_"].includes(typed) ? [LEAVE] : exact.length ? [] : [option(typed)])];
  }
  return ask(question, { find, present });
}

// What the server refuses is offered again, with its reason.
async function editTyped(action, question, text) {
  let remark = "";
  while ((text = await ask(question, { text, remark })) !== null) {
    try {
      return await edit(action, text);
    } catch (error) {
      if (error.status !== 400) throw error;
      remark = error.message;
    }
  }
}

function editCell(name, question) {
  const cell = view.cells[name][word - 1];
  return editTyped(name, question, cell === "_" ? "" : cell);
}

async function search() {
  async function find(typed) {
    const [, status = "", q] = typed.match(/^(?:is:(\w+))?\s*(.*)/);
    const { first, total } = await call("search", { q, status });
    const options = first.map(([id, status, text]) => ({ value: id, columns: [id, status, text] }));
    const remark = total > first.length ? `The first ${first.length} of ${total}` : `Sentences found: ${total || "none"}`;
    return Object.assign(options, { remark });
  }
  const id = await ask("A word, gloss or label. Start with is:skipped, is:started, is:accepted, is:removed or is:odd for those alone", { find });
  if (id !== null) await go("here", id);
}

function toggle(option) {
  sessionStorage.setItem(option, !isOn(option));
  $(`[data-action=${option}]`).ariaPressed = isOn(option);
  return go("here");
}

async function settle(query) {
  await call("missing", query, {});
  await go("here");
}

function nextDoubt() {
  const doubts = [...view.asked, ...all("#tree .doubtful, #tree .problem").map((part) => Number(part.dataset.word))];
  const later = doubts.filter((number) => number > word);
  if (doubts.length) choose(Math.min(...(later.length ? later : doubts)));
}

const ACTIONS = {
  accept: () => finish("accept"),
  accept_all: acceptAll,
  skip: () => finish("skip"),
  remove: () => (view.status === "removed" ? edit("remove") : finish("remove")),
  undo: async () => show(await call("undo", {}, {})),
  back: () => (finished.length ? go("here", finished.pop()) : go("back")),
  on: () => go("on"),
  search,
  export: async () => ($("#notice").textContent = await download()),
  restore: () => settle({ restore: "" }),
  let_go: () => settle({}),
  inOrder: () => toggle("inOrder"),
  morphology: () => toggle("morphology"),
  head: async () => edit("head", await askHead()),
  root: () => edit("head", "0"),
  deprel: async () => edit("deprel", await askAmong("deprel", "Its relation to its head")),
  upos: async () => edit("upos", await askAmong("upos", "Its part of speech")),
  lemma: () => editCell("lemma", "Its lemma: _ for none, or nothing to leave it to the parser"),
  feats: () => editCell("feats", "Its features, such as Case=Gen|Number=Plur, or nothing for none"),
  gloss: () => editTyped("gloss", "Its gloss, such as dog-PL", view.glosses[word - 1]),
  note: () => editTyped("note", "A note on this sentence, which is exported with it", view.note),
  doubtful: nextDoubt,
  split_word: () => editTyped("split_word", "Put a space where the word is to be cut", view.forms[word - 1]),
  multiword: () => editTyped("multiword", "The words of this token, such as de le for du", view.forms[word - 1]),
  join_words: () => edit("join_words"),
  split_sentence: () => edit("split_sentence"),
  join_sentences: () => edit("join_sentences"),
};

const ASKING = "search head deprel upos lemma feats gloss note split_word multiword".split(" ").map((name) => ACTIONS[name]);
const ACCEPTING = [ACTIONS.accept, ACTIONS.accept_all];
const reload = () => go("here");

// One thing at a time, so that each edit is of the sentence as the one before left it. What waited
// behind a failure is dropped, and a second Enter does not accept a sentence that nobody has seen.
let queue = Promise.resolve();
let waiting = 0;
let failures = 0;
function run(action) {
  const [askedAt, earlier] = [performance.now(), failures];
  document.body.ariaBusy = ++waiting > 0;
  $("#message").textContent = $("#notice").textContent = "";
  if (ASKING.includes(action)) expect(true);
  queue = queue.then(async () => {
    const isTooSoon = ACCEPTING.includes(action) && shownAt && askedAt < shownAt + UNSEEN;
    try {
      if (!view) await reload();
      else if (failures === earlier && !isTooSoon) await action();
    } catch (error) {
      failures++;
      $("#message").textContent = error.message[0].toUpperCase() + error.message.slice(1);
      if (error.status === 409) await reload().catch(() => {});
    }
    if (waiting === 1 || failures !== earlier) expect(false);
    $("#tree").focus({ preventScroll: true });
    document.body.ariaBusy = --waiting > 0;
    poll();
  });
}

const poll = () => call("progress").then(showProgress, () => {});

for (const button of all("button[data-action]")) {
  button.onclick = ({ detail }) => {
    const action = ACTIONS[button.dataset.action];
    const mayRepeat = [ACTIONS.on, ACTIONS.back, ACTIONS.undo, ACTIONS.doubtful].includes(action);
    if (detail < 2 || mayRepeat) run(action);
  };
  if (button.ariaPressed) button.ariaPressed = isOn(button.dataset.action);
}

const SIGNS = { BracketLeft: "[", BracketRight: "]", Slash: "/" };
document.addEventListener("keydown", (event) => {
  if (isAsking() || !view) return;
  // On a keyboard of another script, a letter's key is the one in its place.
  const key = (/^[\x20-\x7e]+$/.test(event.key) ? event.key : (SIGNS[event.code] ?? event.code.replace("Key", ""))).toLowerCase();
  if ((event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && key === "z") {
    event.preventDefault();
    return run(ACTIONS.undo);
  }
  // On many keyboards a bracket takes AltGr, which comes as Ctrl and Alt.
  if (event.metaKey || ((event.ctrlKey || event.altKey) && !(event.altKey && "[]/".includes(event.key)))) return;
  if (typedEarly(event.key)) return event.preventDefault();
  if (event.key === "Enter" && event.target.closest("button, a")) return;
  const rightwards = view.rightToLeft ? -1 : 1;
  const step = { ArrowRight: rightwards, ArrowLeft: -rightwards, Home: -Infinity, End: Infinity }[event.key];
  const button = all("button[data-key]").find((each) => each.dataset.key.toLowerCase() === key);
  if (!step && (!button || (event.repeat && !"[]".includes(key)))) return;
  event.preventDefault();
  run(step ? () => choose(word + step) : ACTIONS[button.dataset.action]);
});

let dragged = null;
let pointer = 0; // its distance from the window's left side
document.addEventListener("mousemove", (event) => (pointer = event.clientX));
setInterval(() => {
  if (!dragged) return;
  const { left, right } = $("#tree").getBoundingClientRect();
  if (pointer > right - EDGE) $("#tree").scrollLeft += 20;
  if (pointer < left + EDGE) $("#tree").scrollLeft -= 20;
}, 30);
const partAt = (event) => event.target.closest("#tree [data-word]");
$("#tree").addEventListener("mousedown", (event) => {
  dragged = event.button === 0 ? partAt(event) : null;
  $("#tree").classList.toggle("dragging", Boolean(dragged));
});
document.addEventListener("mouseup", (event) => {
  const [from, to] = [dragged, partAt(event)];
  dragged = null;
  $("#tree").classList.remove("dragging");
  if (!from || !to || event.detail > 1) return;
  const cells = { arc: "deprel", tag: "upos", lemma: "lemma", feature: "feats", gloss: "gloss" };
  run(() => {
    choose(Number(from.dataset.word));
    if (from.dataset.word !== to.dataset.word) return edit("head", to.dataset.word);
    return ACTIONS[cells[to.classList[0]]]?.();
  });
});

addEventListener("hashchange", () => run(() => go("here", named())));
run(reload);
setInterval(poll, 3000);
