// Judges an exercise. Its check is part of the text that the student edits, so a check that passes proves little. The
// exercise is solved if the check still expects what the solution's does, of a value that comes from the given ones.
import { elementCount, nameOf, typeOf } from "./names.js";

/** @typedef {import("./machine.js").Machine} Machine */
/** @typedef {import("./machine.js").Value} Value */

/**
 * @typedef {{name: string, type: string, elements: string[]}} Sample A copy of a small value.
 * @typedef {{target: string, expected: Sample, givens: Sample[]}} Goal
 */

/** Marks the line of a value that the answer must be computed from. */
const GIVEN = /\/\/ Given\.$/;

/** @type {(machine: Machine, value: Value) => Sample} */
function sampleOf(machine, value) {
    const elements = Array.from({ length: elementCount(value.shape) }, (_, i) => machine.elementText(value, i));
    return { name: nameOf(value), type: typeOf(value), elements };
}

/** @type {(machine: Machine, value: Value, sample: Sample) => boolean} */
function equals(machine, value, { type, elements }) {
    return typeOf(value) === type && elements.every((text, i) => machine.elementText(value, i) === text);
}

/**
 * The results of every step that led to the value.
 * @type {(machine: Machine, value: Value) => Value[]}
 */
function ancestorsOf(machine, value) {
    const ancestors = [];
    const indices = new Set([value.step]);
    // A loop over a set also visits what is added on the way.
    for (const index of indices) {
        const { operands, results } = machine.step(index);
        ancestors.push(...results);
        operands.forEach((operand) => indices.add(operand.step));
    }
    return ancestors;
}

/**
 * @param {Machine} machine It has run the solution,
 * @param {string} solution whose text this is.
 * @returns {Goal}
 */
export function goalOf(machine, solution) {
    const lines = solution.split("\n");
    const [check] = machine.checkSteps();
    const steps = Array.from({ length: machine.stepCount }, (_, index) => machine.step(index));
    const givens = steps.filter(({ line }) => GIVEN.test(lines[line - 1] ?? ""));
    return {
        target: check.op,
        expected: sampleOf(machine, check.operands[1]),
        givens: givens.map(({ results }) => sampleOf(machine, results[0])),
    };
}

/**
 * @param {Goal} goal
 * @param {Machine} machine It has run the student's program, to its end or to a failed check.
 * @returns {string | undefined} How the program departs from the task, whether or not its check passed.
 */
export function departureFrom(goal, machine) {
    const checks = machine.checkSteps();
    const check = checks.find(({ op, operands }) => op === goal.target && equals(machine, operands[1], goal.expected));
    if (checks.length === 0) {
        return machine.isFull ? "The check came after too many steps to be kept." : "The exercise has lost its check.";
    }
    if (!check) {
        return "The check no longer expects what the exercise asks for. Put it back, and change the program instead.";
    }
    const ancestors = ancestorsOf(machine, check.operands[0]);
    const unused = goal.givens.find((given) => !ancestors.some((value) => equals(machine, value, given)));
    return unused && `The answer must be computed from ${unused.name}, with the elements that it was given.`;
}
