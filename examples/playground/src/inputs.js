// Splits the text of the inputs into one literal for each parameter.
import { Refusal } from "./machine.js";

/** How NumPy and JAX show an array at Python's prompt: array([1, 2], dtype=int32). */
const ARRAY_CALL = /^(?:\w+\.)?array\(\s*([^]*?)(?:,\s*\w+=[^]*)?\)$/i;
/** NumPy pads the real parts of complex numbers to one width, as in [1.5+2.j 1. +3.j]. */
const COMPLEX_PADDING = /(?<=\.\d*) +(?=[+-][\d.]+(?:e[+-]?\d+)? *j)/g;

/** @type {(line: string, marks: RegExp) => number} */
const countOf = (line, marks) => line.match(marks)?.length ?? 0;

/**
 * A literal starts on a new line, and goes on until its brackets are closed.
 * @param {string} text
 * @returns {string[]}
 */
export function literalsOf(text) {
    /** @type {string[][]} */
    const groups = [];
    let depth = 0;
    for (const line of text.split("\n").filter((line) => line.trim())) {
        if (depth === 0) {
            groups.push([]);
        }
        groups[groups.length - 1].push(line.trim());
        depth = Math.max(0, depth + countOf(line, /[[(]/g) - countOf(line, /[\])]/g));
    }
    if (depth > 0) {
        throw new Refusal(`Input ${groups.length}: a bracket is never closed.`);
    }
    return groups.map((lines, i) => {
        const literal = lines.join(" ").replace(/,$/, "");
        if (literal.includes("...")) {
            throw new Refusal(`Input ${i + 1}: "..." stands for elements that were not printed. Give all of them.`);
        }
        return literal.replace(ARRAY_CALL, "$1").replace(COMPLEX_PADDING, "");
    });
}
