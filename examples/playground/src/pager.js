// The controls above a table that is too large to show whole. They go to the next patch, or to an element by its index.
import { html } from "./dom.js";
import { elementAt } from "./names.js";
import { PATCH_SIDE, tableSize } from "./patch.js";

/**
 * The rows or the columns of a table.
 * @typedef {object} Axis
 * @property {string} name
 * @property {number} size
 * @property {number} stride How many elements lie between one and the next.
 * @property {[string, string]} arrows
 */

export class Pager {
    #corner = 0;
    /** @type {(() => void)[]} */
    #updates = [];

    /**
     * @param {import("./machine.js").Value} value
     * @param {(element: number) => void} onTurn Shows the patch that holds the element.
     * @param {(element: number) => void} onGo Also goes to the element.
     */
    constructor(value, onTurn, onGo) {
        const { width, height } = tableSize(value);
        /** @type {Axis[]} */
        const axes = [
            { name: "rows", size: height, stride: width, arrows: ["↑", "↓"] },
            { name: "columns", size: width, stride: 1, arrows: ["←", "→"] },
        ];
        const turners = axes.filter(({ size }) => size > PATCH_SIDE).map((axis) => this.#turner(axis, onTurn));
        this.bar = html("div", { class: "pager" }, ...turners, indexField(value.shape, onGo));
    }

    /** @param {number} corner The first element of the patch that is now shown. */
    show(corner) {
        this.#corner = corner;
        this.#updates.forEach((update) => update());
    }

    /**
     * @param {Axis} axis
     * @param {(element: number) => void} onTurn
     */
    #turner({ name, size, stride, arrows }, onTurn) {
        const first = () => Math.floor(this.#corner / stride) % size;
        const label = html("span", { class: "hint" });
        const buttons = [-PATCH_SIDE, PATCH_SIDE].map((shift, i) => {
            const button = html("button", { "aria-label": `${shift < 0 ? "Earlier" : "Later"} ${name}` }, arrows[i]);
            const canTurn = () => first() + shift >= 0 && first() + shift < size;
            button.onclick = () => canTurn() && onTurn(this.#corner + shift * stride);
            // A button that is really disabled would drop the focus.
            this.#updates.push(() => (button.ariaDisabled = String(!canTurn())));
            return button;
        });
        this.#updates.push(() => {
            label.textContent = `${name} ${first()} to ${Math.min(first() + PATCH_SIDE, size) - 1}`;
        });
        return html("span", {}, ...buttons, label);
    }
}

/**
 * @param {number[]} shape
 * @param {(element: number) => void} onGo
 */
function indexField(shape, onGo) {
    const last = shape.map((size) => size - 1).join(", ");
    const field = /** @type {HTMLInputElement} */ (html("input", { placeholder: last, size: last.length + 1 }));
    const form = html("form", {}, html("label", { class: "hint" }, "Go to ", field));
    field.oninput = () => field.setCustomValidity("");
    form.onsubmit = (event) => {
        event.preventDefault();
        const element = elementAt(shape, field.value.match(/[^\s,[\]]+/g)?.map(Number) ?? []);
        if (element === undefined) {
            field.setCustomValidity(`Give an index from [${shape.map(() => 0).join(", ")}] to [${last}].`);
            field.reportValidity();
        } else {
            onGo(element);
        }
    };
    return form;
}
