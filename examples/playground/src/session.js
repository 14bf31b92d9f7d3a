// One run, and the questions that the page asks about it. It lives in the worker.
import { departureFrom } from "./exercise.js";
import { literalsOf } from "./inputs.js";
import { drawingOf } from "./layout.js";
import { Refusal } from "./machine.js";
import { counted, elementName, nameOf, typeOf } from "./names.js";
import { cornerOf, patchOf, tableSize } from "./patch.js";
import { retyped } from "./retype.js";

/**
 * @typedef {{program: string, inputs: string}} Source
 * @typedef {Source & {goal?: import("./exercise.js").Goal}} Job It has a goal if it is an exercise.
 * @typedef {{message: string, line: number, column: number}} Problem
 *
 * @typedef {object} Outcome
 * @property {"done" | "stopped" | "wrong" | "bad-input" | "refused"} end "wrong" means that a check failed.
 * @property {Problem} [problem]
 * @property {number} [failedStep] That of the check.
 * @property {{departure?: string}} [exercise] If one came to its verdict; see departureFrom.
 * @property {number} steps
 * @property {number} checks That passed.
 * @property {number} [parameters] How many the program has, if it could be read.
 * @property {number} filled Arguments that the inputs left out.
 * @property {boolean} isFull The run went on past the steps that were kept.
 *
 * @typedef {object} Sources The operand elements that made an element of a result.
 * @property {string} text That element's own.
 * @property {boolean} areKnown
 * @property {number} count
 * @property {string[]} texts The first of them, as "%x[1] = 2".
 * @property {{first?: number, shown: Set<number>}[]} byOperand The first in each, and those in its patch.
 *
 * @typedef {{result: number, element: number}} Spot An element of one of a step's results.
 */

const SLICE_MS = 30;
/** Until then, every step is reported. */
const EARLY_STEPS = 1000;
const MAX_TEXTS = 8;

export class Session {
    #machine;
    /** @type {number | undefined} */
    #parameterCount;
    #filled = 0;
    #isStopped = false;

    /** @param {import("./machine.js").Machine} machine */
    constructor(machine) {
        this.#machine = machine;
    }

    /**
     * @param {Job} job
     * @param {number} lastStep The run stops when it has come this far.
     * @param {(steps: number) => void} onProgress
     * @returns {Promise<Outcome>}
     */
    async run({ program, inputs, goal }, lastStep, onProgress) {
        /** @type {Outcome["end"]} */
        let failure = "refused";
        try {
            this.#parameterCount = this.#machine.read(program);
            failure = "bad-input";
            this.#setArguments(this.#parameterCount, literalsOf(inputs));
            failure = "refused";
            if (!(await this.#runToEnd(lastStep, onProgress))) {
                return this.#outcome("stopped");
            }
            return { ...this.#verdict(), exercise: goal && { departure: departureFrom(goal, this.#machine) } };
        } catch (error) {
            const { message, line, column } = error instanceof Refusal ? error : new Refusal(`${error}`);
            return { ...this.#outcome(failure), problem: { message, line, column } };
        }
    }

    stop() {
        this.#isStopped = true;
    }

    drawing() {
        return drawingOf(this.#machine);
    }

    /** @param {string} program */
    retyped(program) {
        return retyped(program, (text) => this.#machine.firstProblemIn(text));
    }

    /** @param {number} index */
    step(index) {
        return this.#machine.step(index);
    }

    /**
     * @param {number} index The step's.
     * @param {number} position The value's, among the step's operands and then its results.
     * @param {number} element Will be in the patch.
     */
    patch(index, position, element) {
        const { op, operands, results } = this.#machine.step(index);
        const value = [...operands, ...results][position];
        // A check has the values first, and then what it expects of each.
        const counterpart = operands[(position + operands.length / 2) % operands.length];
        const compares =
            op === "check.expect_eq" && position < operands.length && typeOf(counterpart) === typeOf(value);
        return patchOf(this.#machine, value, element, compares ? counterpart : undefined);
    }

    /**
     * @param {number} index
     * @param {Spot} spot
     * @param {number[]} corners The first element of the patch that the page shows of each operand.
     * @returns {Sources}
     */
    sources(index, spot, corners) {
        const { operands, results } = this.#machine.step(index);
        const widths = operands.map((operand) => tableSize(operand).width);
        /** @type {Sources["byOperand"]} */
        const byOperand = operands.map(() => ({ shown: new Set() }));
        /** @type {[operand: number, element: number][]} */
        const earliest = [];
        let count = 0;
        const areKnown = this.#machine.visitSources(results[spot.result], spot.element, (operand, element) => {
            byOperand[operand].first ??= element;
            if (cornerOf(widths[operand], element) === corners[operand]) {
                byOperand[operand].shown.add(element);
            }
            if (count++ < MAX_TEXTS) {
                earliest.push([operand, element]);
            }
        });
        const texts = earliest.map(
            ([i, at]) => `${elementName(operands[i], at)} = ${this.#machine.elementText(operands[i], at)}`,
        );
        return {
            text: this.#machine.elementText(results[spot.result], spot.element),
            areKnown,
            count,
            texts,
            byOperand,
        };
    }

    /**
     * @param {number} count
     * @param {string[]} literals
     */
    #setArguments(count, literals) {
        if (literals.length > count) {
            const [wanted, given] = [counted(count, "parameter"), counted(literals.length, "input")];
            throw new Refusal(
                `The program has ${wanted}, but it got ${given}. Each new line outside brackets starts one.`,
            );
        }
        this.#filled = count - literals.length;
        for (let i = 0; i < count; i++) {
            try {
                this.#machine.setArgument(i, literals[i] ?? "");
            } catch (error) {
                throw new Refusal(`Input ${i + 1}: ${/** @type {Error} */ (error).message}`);
            }
        }
    }

    /**
     * @param {number} lastStep
     * @param {(steps: number) => void} onProgress
     */
    async #runToEnd(lastStep, onProgress) {
        const machine = this.#machine;
        let [isOver, reported, sliceStart] = [machine.start(), 0, performance.now()];
        while (!isOver && !this.#isStopped && machine.stepCount < lastStep) {
            const endsSlice = performance.now() - sliceStart > SLICE_MS;
            if (machine.stepCount > reported && (endsSlice || reported < EARLY_STEPS)) {
                onProgress((reported = machine.stepCount));
            }
            if (endsSlice) {
                // Lets in a message to stop.
                await new Promise((resolve) => setTimeout(resolve));
                sliceStart = performance.now();
            }
            isOver = machine.resume();
        }
        return isOver;
    }

    /** @returns {Outcome} That of a run which is over. */
    #verdict() {
        const { failedCheck } = this.#machine;
        if (!failedCheck) {
            return this.#outcome("done");
        }
        const { failure, line, column } = failedCheck;
        const step = this.#machine.checkSteps().find(({ check }) => check === failedCheck);
        // The check knows its values only by their places, as in "element [0, 1] is 20, expected 10".
        const name = step?.operands.length === 2 ? nameOf(step.operands[0]) : undefined;
        const sentence = failure.replace(/^\S+ failed: /, "").replace(", expected ", ", but the check expects ");
        const message = `${name ? sentence.replace(/^(element |the value)/, () => name) : sentence}.`;
        return { ...this.#outcome("wrong"), problem: { message, line, column }, failedStep: step?.index };
    }

    /**
     * @param {Outcome["end"]} end
     * @returns {Outcome}
     */
    #outcome(end) {
        const { stepCount, passedChecks, isFull } = this.#machine;
        const parameters = this.#parameterCount;
        return { end, steps: stepCount, checks: passedChecks, parameters, filled: this.#filled, isFull };
    }
}
