// Children are nodes or plain text, so a name from a module can never become markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
    element.append(...children);
    return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id Of an input, a menu, a text area or a button. */
export const control = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * A hidden button cannot keep the focus, and the keyboard would start again from the top of the page.
 * @param {string} id
 * @param {string} heir The control that then gets the focus.
 */
export function hideButton(id, heir) {
    if (document.activeElement === byId(id)) {
        byId(heir).focus({ preventScroll: true });
    }
    byId(id).hidden = true;
}
