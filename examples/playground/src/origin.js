// Shows where an element of a result came from: it lights up its sources, and names them in a sentence.
//
// The element in question follows the pointer, until a click pins it. A pinned element stays in question while the
// pointer crosses other cells, on its way to one of those sources.
import { byId, html } from "./dom.js";
import { counted, elementName } from "./names.js";

/** @typedef {import("./grid.js").Grid} Grid */
/** @typedef {import("./machine.js").Step} Step */

const HINT =
    "Point at an element of a result to see what made it, and click to pin it. Click one of an operand to follow it back.";

/** @type {Record<string, string>} For the steps that have no operands. */
const beginnings = {
    parameter: " comes straight from the inputs.",
    "stablehlo.constant": " is written in the program.",
    "stablehlo.iota": " is its own index along the dimension that iota counts.",
};

/**
 * @param {Step} step
 * @param {import("./session.js").Sources} sources
 */
function describe({ op, operands }, { areKnown, count, texts }) {
    if (operands.length === 0) {
        return beginnings[op] ?? " is made by the op alone, which takes no operands.";
    }
    if (!areKnown) {
        return ". Any element of the operands may count.";
    }
    const rest = count > texts.length ? `, and ${counted(count - texts.length, "other")}` : "";
    return count ? ` comes from ${texts.join(", ")}${rest}.` : " does not depend on any element of the operands.";
}

/** @param {Step} step */
function hintFor({ check, results }) {
    if (check) {
        return check.failure ? "The check failed. Click an element to follow it back." : "The check passed.";
    }
    return results.length > 0 ? HINT : "";
}

export class Origin {
    /** @type {Grid[]} */
    operands = [];
    /** @type {Grid[]} */
    results = [];
    #runner;
    #step;
    /** @type {{grid: Grid, element: number} | undefined} */
    #asked;
    #isPinned = false;

    /**
     * @param {import("./runner.js").Runner} runner
     * @param {Step} step
     */
    constructor(runner, step) {
        this.#runner = runner;
        this.#step = step;
    }

    showHint() {
        byId("origin").replaceChildren(html("span", { class: "hint" }, hintFor(this.#step)));
    }

    /** @type {(grid: Grid, element: number) => void} */
    point(grid, element) {
        if (!this.#isPinned && !this.#isAsked(grid, element)) {
            this.#asked = { grid, element };
            this.refresh();
        }
    }

    /**
     * The keyboard takes the pin along.
     * @type {(grid: Grid, element: number) => void}
     */
    move(grid, element) {
        if (this.#isPinned) {
            this.pin(grid, element);
        }
    }

    /** @type {(grid: Grid, element: number) => void} */
    toggle(grid, element) {
        if (this.#isPinned && this.#isAsked(grid, element)) {
            this.unpin();
        } else {
            this.pin(grid, element);
        }
    }

    /** @type {(grid: Grid, element: number) => Promise<void>} */
    async pin(grid, element) {
        this.#asked = { grid, element };
        this.#isPinned = true;
        const sources = await this.refresh();
        // Only a pinned element turns the operands to its sources: tables that changed under a moving pointer would
        // move the cell that it is on.
        const reveals = this.operands.map((operand, i) => {
            const { first, shown } = sources?.byOperand[i] ?? {};
            const nearest = shown?.values().next().value ?? first;
            return nearest === undefined ? undefined : operand.reveal(nearest);
        });
        await Promise.all(reveals);
        await this.refresh();
    }

    unpin() {
        this.#isPinned = false;
        this.refresh();
    }

    /** Gives the sources, unless the student has gone on to another element or step meanwhile. */
    async refresh() {
        const asked = this.#asked;
        if (!asked) {
            return undefined;
        }
        const { grid, element } = asked;
        const corners = this.operands.map(({ corner }) => corner);
        const spot = { result: grid.value.result, element };
        const sources = await this.#runner.ask("sources", this.#step.index, spot, corners);
        if (asked !== this.#asked || !grid.figure.isConnected) {
            return undefined;
        }
        for (const result of this.results) {
            const elements = new Set(result === grid ? [element] : []);
            result.mark("asked", elements);
            result.mark("pinned", this.#isPinned ? elements : new Set());
        }
        this.operands.forEach((operand, i) => operand.mark("source", sources.byOperand[i].shown));
        byId("origin").replaceChildren(
            html("b", {}, `${elementName(grid.value, element)} = ${sources.text}`),
            describe(this.#step, sources),
            html("span", { class: "hint" }, this.#isPinned ? " Pinned until you click it again." : ""),
        );
        return sources;
    }

    /** @type {(grid: Grid, element: number) => boolean} */
    #isAsked(grid, element) {
        return this.#asked?.grid === grid && this.#asked.element === element;
    }
}
