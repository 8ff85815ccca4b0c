// Keeps what was typed and ticked with its note, through a change of the list, a reload and Back.

/** @typedef {HTMLInputElement & {form: HTMLFormElement}} Field */
/** @typedef {Record<string, string>} Texts */

const STORE = `typed ${location.pathname}${location.search.replace(/[?&]token=\w*/, "")}`;

/** @param {string} selector @param {ParentNode} [within] @returns {Field[]} */
export const all = (selector, within = document) => /** @type {any} */ ([...within.querySelectorAll(selector)]);

/** @param {ParentNode} within */
const fieldsIn = (within) => all("form[method=post] :is(input[name]:not([type=hidden]), textarea)", within);

/** @param {Field} field */
export const isChanged = (field) =>
  field.type === "checkbox" ? field.checked : field.value !== field.defaultValue;

/** @param {ParentNode} within */
export const hasText = (within) => fieldsIn(within).some((field) => field.type !== "checkbox" && isChanged(field));

/** A tick's name holds the fingerprint of its card, so it does not pass to a card that has changed.
 * @param {Field} field */
function nameOf(field) {
  const form = /** @type {HTMLFormElement} */ (field.closest("form"));
  const owner = form.closest("article")?.dataset.note ?? all("button[value]", form)[0]?.value;
  return [owner, field.name, field.type === "checkbox" ? field.value : ""].join(" ");
}

/** @returns {Record<string, string | true>} */
const stored = () => JSON.parse(sessionStorage.getItem(STORE) ?? "{}");

/** @param {Record<string, string | true>} values */
const store = (values) => sessionStorage.setItem(STORE, JSON.stringify(values));

/** Notes the fields as they stand. @param {ParentNode} within */
export function remember(within) {
  const values = stored();
  for (const field of fieldsIn(within)) {
    if (isChanged(field)) values[nameOf(field)] = field.type === "checkbox" || field.value;
    else delete values[nameOf(field)];
  }
  store(values);
}

/** @param {Texts} texts */
export const bringBack = (texts) => store({ ...stored(), ...texts });

/** Returns the texts that the form had. @param {HTMLFormElement} form @returns {Texts} */
export function forget(form) {
  const typed = fieldsIn(form).filter((field) => field.type !== "checkbox" && isChanged(field));
  const texts = Object.fromEntries(typed.map((field) => [nameOf(field), field.value]));
  form.reset();
  for (const box of all("[form=many]", form)) box.checked = false;
  remember(form.parentNode ?? form);
  return texts;
}

/** Puts each text back into its field. One whose field is gone is shown at the end of the page.
 * @param {HTMLElement} main */
export function restore(main) {
  const left = stored();
  for (const field of fieldsIn(main)) {
    const value = left[nameOf(field)];
    delete left[nameOf(field)];
    if (value === true) field.checked = true;
    else if (value !== undefined && field.value !== value) {
      field.value = value;
      field.closest("details")?.setAttribute("open", "");
    }
  }
  for (const old of all(".orphan", main)) old.remove();
  for (const [name, value] of Object.entries(left)) if (value && value !== true) main.append(orphan(name, value));
}

/** @param {string} name @param {string} text */
function orphan(name, text) {
  const card = Object.assign(document.createElement("div"), { className: "card orphan" });
  const say = (/** @type {string} */ className, /** @type {string} */ textContent) =>
    Object.assign(document.createElement("p"), { className, textContent });
  const onclick = () => {
    const values = stored();
    delete values[name];
    store(values);
    card.remove();
  };
  card.append(
    say("quiet", "You typed this for a note that is no longer here:"),
    say("verbatim", text),
    Object.assign(document.createElement("button"), { textContent: "Discard", onclick }),
  );
  return card;
}
