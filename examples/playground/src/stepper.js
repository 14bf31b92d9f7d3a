// The current step: its op, its operands and its results.
import { byId, control, html } from "./dom.js";
import { Grid } from "./grid.js";
import { renderMeaning } from "./meaning.js";
import { Origin } from "./origin.js";

/** @typedef {import("./machine.js").Step} Step */
/** @typedef {import("./session.js").Spot} Spot */

/** More operands than this, or more results, are shown only on request. */
const MAX_VALUES = 16;
const CHECK_SUMMARY = "Compares a value with what is expected of it, and ends the run if they differ.";
/** @type {Record<string, string>} The steps that are no ops. */
const ports = { parameter: "An argument of the function or the region.", return: "The results of the program." };

/**
 * @param {string} kind The class that styles it.
 * @param {string} title
 * @param {Grid[]} grids
 */
function group(kind, title, grids) {
    const heading = html("h3", {}, `${title}${grids.length === 1 ? "" : "s"}`);
    const figures = html("div", {}, ...grids.map(({ figure }) => figure));
    return grids.length > 0 ? [html("div", { class: kind }, heading, figures)] : [];
}

/**
 * @param {Step} step
 * @param {Origin} origin
 */
function groupsOf(step, { operands, results }) {
    if (!step.check) {
        return [...group("operands", "Operand", operands), ...group("results", "Result", results)];
    }
    const half = step.operands.length / 2;
    return [
        ...group("operands", "Your value", operands.slice(0, half)),
        ...group("operands expected", "Expected value", operands.slice(half)),
    ];
}

export class Stepper {
    index = 0;
    #count = 0;
    #runner;
    #meaningOf;
    #onStep;
    /** @type {Origin | undefined} */
    #origin;
    /** Counts the calls of `go`, so that only the newest shows its step. */
    #turn = 0;

    /**
     * @param {import("./runner.js").Runner} runner
     * @param {(op: string) => string | undefined} meaningOf
     * @param {(step: Step) => void} onStep
     */
    constructor(runner, meaningOf, onStep) {
        this.#runner = runner;
        this.#meaningOf = meaningOf;
        this.#onStep = onStep;
        byId("first").onclick = () => this.go(0);
        byId("back").onclick = () => this.go(this.index - 1);
        byId("next").onclick = () => this.go(this.index + 1);
        byId("last").onclick = () => this.go(Infinity);
        byId("slider").oninput = () => this.go(control("slider").valueAsNumber);
    }

    /** @param {number} count The steps that there now are. While there are none, the last one shown stays, faded. */
    reset(count) {
        this.#count = count;
        this.#origin = undefined;
        for (const id of ["step", "graph"]) {
            byId(id).inert = count === 0;
        }
        if (count > 0) {
            control("slider").max = String(count - 1);
        }
    }

    clear() {
        for (const id of ["position", "op", "place", "summary", "meaning", "values", "origin"]) {
            byId(id).replaceChildren();
        }
    }

    unpin() {
        this.#origin?.unpin();
    }

    /**
     * @param {number} index
     * @param {Spot} [spot] Is pinned, and gets the focus.
     * @param {number} [most] Operands to show, and results.
     */
    async go(index, spot, most = Math.max(MAX_VALUES, (spot?.result ?? 0) + 1)) {
        if (this.#count === 0) {
            return;
        }
        const turn = ++this.#turn;
        this.index = Math.max(0, Math.min(index, this.#count - 1));
        this.#showPosition();
        const step = await this.#runner.ask("step", this.index);
        const origin = await this.#gridsOf(step, most);
        if (turn !== this.#turn) {
            return;
        }
        this.#origin = origin;
        this.#showHeading(step);
        byId("values").replaceChildren(...groupsOf(step, origin), this.#restButton(step, most));
        origin.showHint();
        this.#onStep(step);
        if (spot) {
            const grid = origin.results[spot.result];
            await grid.reveal(spot.element);
            origin.pin(grid, spot.element);
            grid.cells.get(spot.element)?.focus();
        }
    }

    #showPosition() {
        control("slider").value = String(this.index);
        // A button that is really disabled would drop the focus.
        for (const id of ["first", "back"]) {
            byId(id).ariaDisabled = String(this.index === 0);
        }
        for (const id of ["next", "last"]) {
            byId(id).ariaDisabled = String(this.index === this.#count - 1);
        }
    }

    /**
     * @param {Step} step
     * @param {number} most
     */
    async #gridsOf(step, most) {
        const origin = new Origin(this.#runner, step);
        const onTurn = () => origin.refresh();
        /** @type {(position: number) => import("./grid.js").Host["fetch"]} */
        const fetcher = (position) => (element) => this.#runner.ask("patch", step.index, position, element);

        const operands = step.operands.slice(0, most).map(async ({ step: maker, result }, position) => {
            const fetch = fetcher(position);
            return new Grid(await fetch(0), {
                fetch,
                onTurn,
                onPick: (element) => this.go(maker, { result, element }),
            });
        });
        const results = step.results.slice(0, most).map(async (_, result) => {
            const fetch = fetcher(step.operands.length + result);
            /** @type {Grid} */
            const grid = new Grid(await fetch(0), {
                fetch,
                onTurn,
                onPick: (element) => origin.toggle(grid, element),
                onPoint: (element) => origin.point(grid, element),
                onMove: (element) => origin.move(grid, element),
            });
            return grid;
        });
        origin.operands = await Promise.all(operands);
        origin.results = await Promise.all(results);
        return origin;
    }

    /**
     * @param {Step} step
     * @param {number} most
     */
    #restButton({ index, operands, results }, most) {
        if (Math.max(operands.length, results.length) <= most) {
            return "";
        }
        const button = html("button", {}, `Show all ${operands.length + results.length} values`);
        button.onclick = () =>
            this.go(index, undefined, Infinity).then(() => byId("next").focus({ preventScroll: true }));
        return button;
    }

    /** @param {Step} step */
    #showHeading({ index, op, line, within, check }) {
        const fallback = `${op}\n${check ? CHECK_SUMMARY : (ports[op] ?? "")}`;
        const [, summary, ...details] = renderMeaning(this.#meaningOf(op)?.split("\n\nIn the example")[0] ?? fallback);
        const [position, count] = [index + 1, this.#count].map((number) => number.toLocaleString("en"));
        byId("position").textContent = `Step ${position} of ${count}`;
        byId("op").textContent = op;
        byId("place").textContent = [line && `line ${line}`, within && `in ${within}`].filter(Boolean).join(" ");
        byId("summary").textContent = summary.textContent;
        byId("meaning").replaceChildren(...details);
    }
}
