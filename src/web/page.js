// Sends forms, keeps the page current, and gives Review its keys. The server renders everything.

/** @typedef {{message: string, commits: string[], undid: boolean, next?: string | null}} Done */

const POLL_MS = 2000;
const TYPING_MS = 150;
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const said = /** @type {HTMLElement} */ (document.querySelector("#said"));
const token = new URL(location.href).searchParams.get("token") ?? "";
let version = "";
let isBusy = false;
let typing = 0;
/** The commits of each action that `u` can still undo, oldest first. @type {string[][]} */
const undoable = [];

/** @param {string} selector @param {ParentNode} [within] @returns {HTMLInputElement[]} */
const all = (selector, within = main) => /** @type {any} */ ([...within.querySelectorAll(selector)]);

/** A cookie would go to every other server on this host too, so each request carries the token.
 * @param {string} address */
function withToken(address) {
  const whole = new URL(address, location.href);
  whole.searchParams.set("token", token);
  return whole;
}

/** @param {string} address */
async function load(address) {
  return new DOMParser().parseFromString(await (await fetch(withToken(address))).text(), "text/html");
}

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => new URLSearchParams(/** @type {any} */ (new FormData(form)));

/** @param {HTMLInputElement} field */
const isChanged = (field) =>
  field.type === "checkbox" ? field.checked : field.value !== field.defaultValue;

const changedFields = () => all("form[method=post] :is(input, textarea)").filter(isChanged);

/** What tells a field from the others, on this page and on its next version.
 * @param {HTMLInputElement} field */
function nameOf(field) {
  const form = /** @type {HTMLFormElement} */ (field.closest("form"));
  const owner = all("[name=question], [name=id]", form)[0]?.value.split(".")[0];
  const ticked = field.type === "checkbox" ? field.value : "";
  return [owner, all("button[value]", form)[0]?.value, field.name, ticked].join();
}

function loadParts() {
  for (const holder of all("[data-load]")) {
    void load(holder.dataset.load ?? "").then((page) => {
      const part = page.querySelector("#part");
      if (part) holder.replaceChildren(part);
    });
  }
}

/** Shows the page anew, with what was typed. It declines if some of that would have no place. */
async function refresh() {
  const fresh = (await load(location.href)).querySelector("main");
  if (!fresh) return false;
  const places = new Map(all("form[method=post] :is(input, textarea)", fresh).map((it) => [nameOf(it), it]));
  for (const field of changedFields()) {
    const place = places.get(nameOf(field));
    if (!place && field.type !== "checkbox") return false;
    if (!place) continue;
    [place.value, place.checked] = [field.value, field.checked];
    place.closest("details")?.setAttribute("open", "");
  }
  if (main.querySelector("#agents[open]")) fresh.querySelector("#agents")?.setAttribute("open", "");
  const at = all("article").findIndex((it) => it.contains(document.activeElement));
  const hadFocus = main.contains(document.activeElement);
  main.replaceChildren(...fresh.childNodes);
  const items = all("article");
  if (hadFocus) (items[Math.min(at, items.length - 1)] ?? main).focus({ preventScroll: at < 0 });
  loadParts();
  return true;
}

/** @param {string} label @param {() => void} press */
function button(label, press) {
  return Object.assign(document.createElement("button"), { textContent: label, onclick: press });
}

/** @param {string[]} commits @param {boolean} isRedo */
function undo(commits, isRedo) {
  const fields = [["action", "undo"], ["page", location.pathname], ...commits.map((id) => ["commit", id])];
  void act(new URLSearchParams(isRedo ? [...fields, ["redo", "on"]] : fields));
}

/** @param {string} message @param {"" | "failed"} [tone] @param {HTMLElement[]} [offers] */
function say(message, tone = "", offers = []) {
  const text = document.createElement("span");
  const code = (/** @type {string} */ textContent) => Object.assign(document.createElement("code"), { textContent });
  text.append(...message.split("`").map((part, at) => (at % 2 ? code(part) : part)));
  said.className = tone;
  said.replaceChildren(text, ...offers, button("Dismiss", () => said.replaceChildren()));
}

/** @param {Done} done */
function report({ message, commits, undid }) {
  if (undid) undoable.pop();
  else if (commits.length) undoable.push(commits);
  say(message, "", commits.length ? [button(undid ? "Redo" : "Undo", () => undo(commits, undid))] : []);
}

/** @param {URLSearchParams} body @param {HTMLFormElement} [form] */
async function act(body, form) {
  if (isBusy) return;
  isBusy = true;
  main.ariaBusy = "true";
  try {
    const response = await fetch(withToken("/act"), { method: "POST", body });
    if (!response.ok) return say(`Not done. ${await response.text()}`, "failed");
    /** @type {Done} */
    const done = await response.json();
    form?.reset();
    if (done.next) {
      sessionStorage.done = JSON.stringify(done);
      return location.assign(withToken(done.next));
    }
    version = await (await fetch(withToken("/version"))).text();
    await refresh();
    report(done);
  } catch {
    say("`git lore ui` has stopped. Copy what you typed, and start it again.", "failed");
  } finally {
    isBusy = false;
    main.ariaBusy = "false";
  }
}

/** @param {string} address */
async function showResults(address) {
  const page = await load(address);
  const part = page.querySelector("#part");
  // A slow answer must not replace a later one.
  if (location.href !== new URL(address, location.href).href) return;
  if (part) main.querySelector("#part")?.replaceWith(part);
  else say(page.querySelector("main p")?.textContent ?? "", "failed");
}

async function poll() {
  if (document.hidden || isBusy) return;
  const response = await fetch(withToken("/version"));
  const now = await response.text();
  if (!response.ok || isBusy || now === version) return;
  const isFirst = !version;
  version = now;
  if (isFirst) return;
  if (main.querySelector("[role=search]")) return showResults(location.href);
  // What is being typed keeps the fingerprint of what its writer saw.
  const isTyping = changedFields().some((field) => field.type !== "checkbox") || all("textarea:focus").length;
  if (isTyping) say("Memory or the code has changed since this page was shown.");
  else await refresh();
}

main.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  event.preventDefault();
  const body = fieldsOf(form);
  if (form.method !== "post") return location.assign(withToken(`?${body}`));
  const action = event.submitter?.getAttribute("value") ?? "";
  // Who approves a text that they have edited means their own.
  body.set("action", action === "approve" && all("textarea", form).some(isChanged) ? "reword" : action);
  void act(body, form);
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
  if (field.form?.getAttribute("role") !== "search") return;
  const address = `?${fieldsOf(field.form)}`;
  history.replaceState(null, "", address);
  clearTimeout(typing);
  typing = setTimeout(() => void showResults(address), TYPING_MS);
});

/** Moves a conflict's tick to its next value. @param {HTMLElement} conflict */
function keepNext(conflict) {
  const boxes = all("[name=keep]", conflict);
  const next = (boxes.findIndex((box) => box.checked) + 1) % boxes.length;
  boxes.forEach((box, at) => (box.checked = at === next));
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target.matches("textarea") && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    all("button[value]", target.closest("details, form") ?? main)[0]?.click();
  }
  if (event.key === "Escape") target.closest("article")?.focus();
  const isText = target.matches("textarea, select, input:not([type=checkbox])");
  if (isText || event.ctrlKey || event.metaKey || event.altKey || location.pathname !== "/review") return;
  const items = all("article");
  const at = items.findIndex((item) => item.contains(target));
  if (event.key === "j" || event.key === "k") items[Math.max(at + (event.key === "j" ? 1 : -1), 0)]?.focus();
  else if (event.key === "u" && undoable.length && !event.repeat) undo(undoable[undoable.length - 1], false);
  else if (at < 0 || event.repeat || !/^[xare]$/.test(event.key)) return;
  else if (event.key === "x" && all("[name=keep]", items[at]).length) keepNext(items[at]);
  else all(event.key === "x" ? "[form=many]" : `[data-key=${event.key}]`, items[at])[0]?.click();
  if (event.key === "e") all("textarea", items[at])[0]?.focus();
  event.preventDefault();
});

localStorage.setItem("token", token);
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);
if (sessionStorage.done) report(JSON.parse(sessionStorage.done));
sessionStorage.removeItem("done");
loadParts();
// A server that has stopped is reported by the next action.
const watch = () => poll().catch(() => {}).finally(() => setTimeout(watch, POLL_MS));
void watch();
