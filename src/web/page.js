// Sends forms and keeps the page current. The server renders everything.

import * as queue from "./queue.js";
import { all, bringBack, forget, isChanged, remember, restore } from "./typed.js";

/** @typedef {{message: string, commits: string[], undid: boolean, next?: string | null, answered: string[]}} Done */

const POLL_MS = 2000;
const TYPING_MS = 150;
/** An action takes at least this long, so that the second half of a double tap finds the page busy. */
const DOUBLE_TAP_MS = 450;
const [main] = all("main");
const [said] = all("#said");
const [news] = all("#news");
const token = new URL(location.href).searchParams.get("token") ?? "";
const isReview = all("#queue").length > 0;
let version = "";
let isBusy = false;
/** Counts what has changed the page, so that a look which began earlier is dropped. */
let changes = 0;
let typing = 0;
/** The commits of each action that `u` can still undo, oldest first. @type {string[][]} */
const undoable = [];
/** What was typed on the cards of each such action. @type {Map<string, Record<string, string>>} */
const typedFor = new Map();

/** A cookie would go to every other server on this host too, so each request carries the token.
 * @param {string} address */
function withToken(address) {
  const whole = new URL(address, location.href);
  whole.searchParams.set("token", token);
  return whole;
}

/** @param {string} address */
async function load(address) {
  const page = new DOMParser().parseFromString(await (await fetch(withToken(address))).text(), "text/html");
  return page.querySelector("main") ?? page.body;
}

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => new URLSearchParams(/** @type {any} */ (new FormData(form)));

/** Of a note's parts, only those that were edited. @param {HTMLFormElement} form */
function typedIn(form) {
  const fields = fieldsOf(form);
  for (const field of all(".editor :is(input, textarea)", form)) if (!isChanged(field)) fields.delete(field.name);
  return fields;
}

/** What an action on the page is about. @param {ParentNode} page */
const fingerprintOf = (page) => all("[name=seen]", page).map((field) => field.value).join();

function loadParts() {
  for (const holder of all("[data-load]")) {
    void load(holder.dataset.load ?? "").then((page) => holder.replaceChildren(...all("#part", page)));
  }
}

/** Shows the page anew, with what was typed. @param {HTMLElement} newer */
function show(newer) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const hadFocus = main.contains(focused);
  const note = focused?.closest("article")?.dataset.note;
  const link = focused?.getAttribute("href");
  changes += 1;
  news.replaceChildren();
  main.replaceChildren(...newer.childNodes);
  if (all("#queue").length) queue.takeAsShown(main);
  restore(main);
  const isSame = (/** @type {HTMLElement} */ it) => (note ? it.dataset.note === note : it.getAttribute("href") === link);
  if (hadFocus) (all(note ? "article" : "main a").find(isSame) ?? main).focus({ preventScroll: !note });
  loadParts();
}

/** @param {string} label @param {() => void} press */
function button(label, press) {
  return Object.assign(document.createElement("button"), { textContent: label, onclick: press });
}

/** The line floats, so that it moves nothing. @param {string} text */
function announce(text) {
  if (text === (news.firstChild?.textContent ?? "")) return;
  const showNews = async () => show(await load(location.href));
  news.replaceChildren(...(text ? [text, button("Show", () => void whileBusy(showNews))] : []));
}

/** @param {string[]} commits @param {boolean} isRedo */
function undo(commits, isRedo) {
  const fields = [["action", "undo"], ["page", location.pathname], ...commits.map((id) => ["commit", id])];
  void act(new URLSearchParams(isRedo ? [...fields, ["redo", "on"]] : fields));
}

/** @param {string} message @param {"" | "failed"} [tone] @param {HTMLElement[]} [offers] */
function say(message, tone = "", offers = []) {
  said.className = tone;
  const text = Object.assign(document.createElement("span"), { textContent: message });
  said.replaceChildren(text, ...offers, button("Dismiss", () => said.replaceChildren()));
}

/** @param {Done} done */
function report({ message, commits, undid }) {
  if (undid) undoable.pop();
  else if (commits.length) undoable.push(commits);
  say(message, "", commits.length ? [button(undid ? "Redo" : "Undo", () => undo(commits, undid))] : []);
}

/** @param {() => Promise<void>} work */
async function whileBusy(work) {
  if (isBusy) return;
  isBusy = true;
  changes += 1;
  main.ariaBusy = "true";
  try {
    await work();
  } catch {
    say("The server has stopped. Copy what you typed, and start it again.", "failed");
  } finally {
    isBusy = false;
    main.ariaBusy = "false";
  }
}

/** @param {URLSearchParams} body @param {HTMLFormElement} [form] */
const act = (body, form) =>
  whileBusy(async () => {
    const pause = new Promise((resume) => setTimeout(resume, DOUBLE_TAP_MS));
    const response = await fetch(withToken("/act"), { method: "POST", body });
    if (!response.ok) {
      version = "unknown";
      return say(`Not done. ${await response.text()}`, "failed");
    }
    /** @type {Done} */
    const done = await response.json();
    const answered = all("article").filter((card) => done.answered.includes(queue.questionOf(card)));
    if (isReview) {
      const texts = answered.flatMap((card) => all("form", card)).map((own) => forget(/** @type {any} */ (own)));
      typedFor.set(done.commits.join(), Object.assign({}, ...texts));
      if (done.undid) bringBack(typedFor.get(body.getAll("commit").join()) ?? {});
    } else if (form) forget(form);
    if (done.next) {
      sessionStorage.done = JSON.stringify(done);
      location.assign(withToken(done.next));
      return void (await pause);
    }
    const newer = await load(location.href);
    await pause;
    if (isReview && all("#queue", newer).length && queue.follow(main, newer, done.answered)) {
      all("#all")[0].checked = false;
      restore(main);
      announce(queue.newsIn(main, newer));
    } else show(newer);
    report(done);
  });

/** @param {string} address */
async function showResults(address) {
  const page = await load(address);
  const part = page.querySelector("#part");
  // A slow answer must not replace a later one.
  if (location.href !== new URL(address, location.href).href) return;
  if (part) main.querySelector("#part")?.replaceWith(part);
  else say(page.querySelector("p")?.textContent ?? "", "failed");
}

async function poll() {
  if (document.hidden || isBusy) return;
  const began = changes;
  const response = await fetch(withToken("/version"));
  const now = await response.text();
  if (!response.ok || now === version) return;
  // An agent may have written between the page's rendering and this first look.
  const hasActions = isReview || fingerprintOf(main) !== "";
  if (!version && !hasActions) return void (version = now);
  const newer = await load(location.href);
  if (changes !== began) return;
  version = now;
  if (isReview) announce(all("#queue", newer).length ? queue.newsIn(main, newer) : "");
  else if (hasActions) {
    const isSame = fingerprintOf(newer) === fingerprintOf(main) && newer.textContent === main.textContent;
    announce(isSame ? "" : "Memory or the code has changed since this page was shown.");
  } else if (main.querySelector("[role=search]")) await showResults(location.href);
  else if (!all("form :is(input, textarea)", main).length && newer.textContent !== main.textContent) show(newer);
}

/** The ticked cards, each with the edit and the reason that were typed on it. */
function selection() {
  const body = new URLSearchParams();
  for (const box of all("[form=many]:checked")) {
    body.append("question", box.value);
    const typed = typedIn(/** @type {HTMLFormElement} */ (box.closest("form")));
    typed.forEach((value, name) => body.append(`${box.value}/${name}`, value));
  }
  return body;
}

main.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  event.preventDefault();
  if (form.method !== "post") return location.assign(withToken(`?${fieldsOf(form)}`));
  const body = form.matches("#many") ? selection() : typedIn(form);
  body.set("action", event.submitter?.getAttribute("value") ?? "");
  if (body.get("action") === "publish" && all(".editor :is(input, textarea)").some(isChanged)) {
    return say("Not done. Save your edit first, or the earlier text would be shared.", "failed");
  }
  void act(body, form);
});

main.addEventListener("click", (event) => {
  const card = /** @type {HTMLElement} */ (event.target).closest("details:not([open]) > summary")?.closest("article");
  if (!card) return;
  event.preventDefault();
  queue.openEditor(card);
});

document.addEventListener("click", (event) => {
  const link = /** @type {HTMLElement} */ (event.target).closest("a");
  if (!link || link.origin !== location.origin || link.getAttribute("href")?.startsWith("#")) return;
  // These open another tab or window, which gate.js lets in.
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  location.assign(withToken(link.href));
});

main.addEventListener("input", (event) => {
  const field = /** @type {HTMLInputElement} */ (event.target);
  if (field.id === "all") for (const box of all("[form=many]")) box.checked = field.checked;
  if (field.form?.getAttribute("role") !== "search") return remember(main);
  const address = `?${fieldsOf(field.form)}`;
  history.replaceState(null, "", address);
  clearTimeout(typing);
  typing = setTimeout(() => void showResults(address), TYPING_MS);
});

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target.matches("textarea, .editor input") && event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
    all("button[value]", target.closest("details, form") ?? main)[0]?.click();
  }
  if (event.key === "Escape") target.closest("article")?.focus();
  const isText = target.matches("textarea, select, input:not([type=checkbox])");
  if (isText || event.ctrlKey || event.metaKey || event.altKey || !isReview) return;
  if (event.key === "u" && undoable.length && !event.repeat) undo(undoable[undoable.length - 1], false);
  else if (!queue.press(event)) return;
  event.preventDefault();
});

localStorage.setItem("token", token);
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);
if (sessionStorage.done) report(JSON.parse(sessionStorage.done));
sessionStorage.removeItem("done");
if (isReview) queue.takeAsShown(main);
restore(main);
loadParts();
(all("#turn mark")[0] ?? all("#turn")[0])?.scrollIntoView({ block: all("#turn mark").length ? "center" : "start" });
// A server that has stopped is reported by the next action.
const watch = () => poll().catch(() => {}).finally(() => setTimeout(watch, POLL_MS));
void watch();
