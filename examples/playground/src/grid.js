// A tensor as a table, laid out as NumPy would. It is one stop for Tab, and the arrow keys move within it.
import { html } from "./dom.js";
import { indexOf, nameOf, typeOf } from "./names.js";
import { Pager } from "./pager.js";
import { PATCH_SIDE, tableSize } from "./patch.js";

/** @typedef {import("./patch.js").Patch} Patch */

/** @type {Record<string, [rows: number, columns: number]>} */
const moves = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
    PageUp: [-PATCH_SIDE, 0],
    PageDown: [PATCH_SIDE, 0],
    Home: [0, -Infinity],
    End: [0, Infinity],
};

/** @type {(index: number, count: number) => number} */
const clamp = (index, count) => Math.max(0, Math.min(index, count - 1));

/**
 * @typedef {object} Host
 * @property {(element: number) => Promise<Patch>} fetch Gives the patch that holds an element.
 * @property {() => void} onTurn Another patch is shown.
 * @property {(element: number) => void} onPick For a click or Enter.
 * @property {(element: number) => void} [onPoint] The pointer or the focus has come to it.
 * @property {(element: number) => void} [onMove] The student has gone to it by the keyboard.
 */

export class Grid {
    /** @type {Map<number, HTMLElement>} By element, for the patch that is shown. */
    cells = new Map();
    /** The patch's first element. */
    corner = 0;
    #host;
    #table;
    #frame;
    #pager;
    /** The element that Tab stops at. */
    #current = 0;

    /**
     * @param {Patch} patch
     * @param {Host} host
     */
    constructor(patch, host) {
        const { value } = patch;
        const { width, height } = tableSize(value);
        this.value = value;
        this.#host = host;
        this.#table = html("table", { role: "grid", "aria-label": nameOf(value) });
        this.#frame = html("div", { class: "frame" }, this.#table);
        if (height > 0 && Math.max(width, height) > PATCH_SIDE) {
            const turnTo = (/** @type {number} */ element) => this.reveal(element).then(host.onTurn);
            this.#pager = new Pager(value, turnTo, (element) => this.#moveTo(element));
        }
        const type = html("span", { class: "hint" }, typeOf(value));
        const caption = html("figcaption", {}, html("b", {}, nameOf(value)), " ", type);
        this.figure = html("figure", {}, caption, this.#pager?.bar ?? "", this.#frame);
        this.#show(patch);
    }

    /**
     * Brings an element into view within the table's frame, and makes it the one that Tab stops at.
     * @param {number} element
     */
    async reveal(element) {
        this.#current = element;
        if (!this.cells.has(element)) {
            this.#show(await this.#host.fetch(element));
        }
        this.#setTabStop(element);
        const [cell, frame] = [this.cells.get(element)?.getBoundingClientRect(), this.#frame.getBoundingClientRect()];
        if (cell && (cell.left < frame.left || cell.right > frame.right)) {
            this.#frame.scrollLeft += cell.left - frame.left - frame.width / 2;
        }
        if (cell && (cell.top < frame.top || cell.bottom > frame.bottom)) {
            this.#frame.scrollTop += cell.top - frame.top - frame.height / 2;
        }
    }

    /**
     * Gives a class to these elements, and takes it from all others.
     * @param {string} name
     * @param {Set<number>} elements
     */
    mark(name, elements) {
        this.cells.forEach((cell, element) => cell.classList.toggle(name, elements.has(element)));
    }

    /** @param {Patch} patch */
    #show({ value, rows }) {
        this.cells.clear();
        this.#table.replaceChildren();
        if (rows.length === 0) {
            return;
        }
        if (value.shape.length > 0) {
            const numbers = rows[0].map(({ element }) => indexOf(value.shape, element).at(-1));
            const blank = value.shape.length > 1 ? [html("th")] : [];
            this.#table.append(html("tr", {}, ...blank, ...numbers.map((n) => html("th", { scope: "col" }, `${n}`))));
        }
        this.#table.append(...rows.map((cells, row) => this.#row(cells, row)));
        this.corner = rows[0][0].element;
        this.#setTabStop(this.corner);
        this.#pager?.show(this.corner);
    }

    /**
     * @param {import("./patch.js").Cell[]} cells
     * @param {number} row
     */
    #row(cells, row) {
        const leading = indexOf(this.value.shape, cells[0].element).slice(0, -1);
        const startsMatrix = row > 0 && leading.length > 1 && leading.at(-1) === 0;
        const header = leading.length ? [html("th", { scope: "row" }, leading.join(","))] : [];
        return html("tr", startsMatrix ? { class: "next-matrix" } : {}, ...header, ...cells.map((c) => this.#cell(c)));
    }

    /** @param {import("./patch.js").Cell} cell */
    #cell({ element, text, differs }) {
        const cell = html("td", differs ? { class: "differs" } : {}, text);
        // Not pointerenter, which also fires when a new table appears under a pointer that is at rest.
        cell.onpointermove = () => this.#host.onPoint?.(element);
        cell.onfocus = () => {
            this.#current = element;
            this.#setTabStop(element);
            this.#host.onPoint?.(element);
        };
        cell.onclick = () => this.#host.onPick(element);
        cell.onkeydown = (event) => this.#onKey(event);
        this.cells.set(element, cell);
        return cell;
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        const move = moves[event.key];
        const picks = event.key === "Enter" || event.key === " ";
        if (event.ctrlKey || event.metaKey || event.altKey || !(move || picks)) {
            return;
        }
        event.preventDefault();
        if (picks) {
            this.#host.onPick(this.#current);
            return;
        }
        const { width, height } = tableSize(this.value);
        const [row, column] = [Math.floor(this.#current / width) + move[0], (this.#current % width) + move[1]];
        this.#moveTo(clamp(row, height) * width + clamp(column, width));
    }

    /** @param {number} element */
    async #moveTo(element) {
        const turns = !this.cells.has(element);
        await this.reveal(element);
        // More keys may have come while the patch was being fetched.
        const newest = this.#current;
        this.cells.get(newest)?.focus();
        this.#host.onMove?.(newest);
        if (turns) {
            this.#host.onTurn();
        }
    }

    /** @param {number} element */
    #setTabStop(element) {
        this.cells.forEach((cell, other) => (cell.tabIndex = other === element ? 0 : -1));
    }
}
