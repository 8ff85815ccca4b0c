// Review's list of cards. It changes only by the reader's own act, and never by an agent's.

import { all, hasText } from "./typed.js";

/** @param {ParentNode} page */
const cardsOf = (page) => all("#queue > article", page);
/** @param {HTMLElement} card */
export const questionOf = (card) => all("input[type=hidden][name=question]", card)[0].value;
/** @param {ParentNode} page */
const waitingOn = (page) => new Set(all("#queue", page)[0].dataset.waiting?.split(" ").filter(Boolean));
/** @param {ParentNode} page @param {string} selector */
const markupOf = (page, selector) => all(selector, page)[0].innerHTML.replaceAll(' open=""', "");

/** The notes that have waited while this page was shown. Undo brings one of these back at once. */
const known = new Set();

/** @param {ParentNode} page */
export function takeAsShown(page) {
  for (const name of waitingOn(page)) known.add(name);
}

/** What the newer page has that the reader has not been shown, in words.
 * @param {ParentNode} page @param {ParentNode} newer */
export function newsIn(page, newer) {
  const waiting = waitingOn(newer);
  const added = [...waiting].filter((name) => !known.has(name)).length;
  if (added) return added === 1 ? "1 new item waits." : `${added} new items wait.`;
  const questions = new Map(cardsOf(newer).map((card) => [card.dataset.note, questionOf(card)]));
  const isOutdated = (/** @type {HTMLElement} */ card) =>
    !waiting.has(card.dataset.note ?? "") || (questions.get(card.dataset.note) ?? questionOf(card)) !== questionOf(card);
  const differs = cardsOf(page).some(isOutdated) || markupOf(page, "#agents") !== markupOf(newer, "#agents");
  return differs ? "Memory or the code has changed since this page was shown." : "";
}

/** Takes out the cards that the reader's act has settled, and puts back those that an undo has.
 * Returns false if no card is left.
 * @param {HTMLElement} main @param {ParentNode} newer @param {string[]} answered */
export function follow(main, newer, answered) {
  const waiting = waitingOn(newer);
  const before = cardsOf(main);
  const at = before.findIndex((card) => card.contains(document.activeElement));
  for (const card of before) {
    const isSettled = !waiting.has(card.dataset.note ?? "") && !hasText(card);
    if (answered.includes(questionOf(card)) || isSettled) card.remove();
  }
  if (!cardsOf(main).length) return false;

  const here = new Map(cardsOf(main).map((card) => [card.dataset.note, card]));
  const isAllShown = [...waiting].every((name) => known.has(name));
  /** @type {HTMLElement[]} */
  const returned = [];
  /** @type {HTMLElement | undefined} */
  let previous;
  for (const card of cardsOf(newer)) {
    if (!here.has(card.dataset.note) && !known.has(card.dataset.note)) continue;
    const own = here.get(card.dataset.note) ?? /** @type {HTMLElement} */ (card.cloneNode(true));
    if (!own.isConnected) {
      if (previous) previous.after(own);
      else all("#queue", main)[0].prepend(own);
      returned.push(own);
    }
    // The same card may now be asked of main, as after "Take them in".
    if (own.textContent === card.textContent) for (const field of all("[name=question]", own)) field.value = questionOf(card);
    previous = own;
  }
  all("#after", main)[0].innerHTML = markupOf(newer, "#after");
  // "Take them in" must not come to cover a note that waits behind the line.
  if (isAllShown && revisedIn(main) === revisedIn(newer)) all("#agents", main)[0].innerHTML = markupOf(newer, "#agents");
  const agents = all("[data-agent]", newer).map((section) => section.dataset.agent);
  for (const section of all("[data-agent]", main)) if (!agents.includes(section.dataset.agent)) section.remove();
  if (!answered.length && returned.length) returned[0].focus();
  else if (at >= 0 && !before[at].isConnected) {
    (before.slice(at).find((card) => card.isConnected) ?? cardsOf(main).at(-1))?.focus();
  }
  return true;
}

/** What an agent's work would change besides the notes that have cards. @param {ParentNode} page */
const revisedIn = (page) => all("#agents section > :not(form)", page).map((part) => part.textContent).join();

/** Moves a conflict's tick to its next value. @param {HTMLElement} conflict */
function keepNext(conflict) {
  const boxes = all("[name=keep]", conflict);
  const next = (boxes.findIndex((box) => box.checked) + 1) % boxes.length;
  boxes.forEach((box, at) => box.checked !== (at === next) && box.click());
}

/** The text takes the focus, or what is typed next would run as shortcuts. @param {HTMLElement} card */
export function openEditor(card) {
  all("details", card)[0]?.setAttribute("open", "");
  all("textarea", card)[0]?.focus();
}

/** Returns whether the key was one of the list's. @param {KeyboardEvent} event */
export function press(event) {
  const cards = cardsOf(document);
  const at = cards.findIndex((card) => card.contains(/** @type {Node} */ (event.target)));
  const { key } = event;
  if (key === "j" || key === "k") cards[Math.max(at + (key === "j" ? 1 : -1), 0)]?.focus();
  else if (at < 0 || event.repeat || !/^[xare]$/.test(key)) return false;
  else if (key === "x" && all("[name=keep]", cards[at]).length) keepNext(cards[at]);
  else if (key === "e") openEditor(cards[at]);
  else all(key === "x" ? "[form=many]" : `[data-key=${key}]`, cards[at])[0]?.click();
  return true;
}
