// A value is shown as a table, whose last dimension runs along the rows and whose other dimensions count the rows. A
// large table is cut into patches, of which the page shows one at a time.
import { elementCount } from "./names.js";

/** @typedef {import("./machine.js").Value} Value */

/**
 * @typedef {object} Cell
 * @property {number} element In row-major order.
 * @property {string} text
 * @property {boolean} differs From the value that a check compares this one with.
 *
 * @typedef {object} Patch
 * @property {Value} value
 * @property {Cell[][]} rows
 */

/** The most rows of a patch, and the most columns. */
export const PATCH_SIDE = 32;

/** @param {Value} value */
export function tableSize({ dtype, shape }) {
    const width = shape.at(-1) ?? 1;
    return { width, height: dtype === "token" || width === 0 ? 0 : elementCount(shape.slice(0, -1)) };
}

/**
 * The first element of the patch that an element is in.
 * @param {number} width Of the whole table.
 * @param {number} element
 */
export function cornerOf(width, element) {
    const [row, column] = [Math.floor(element / width), element % width];
    return (row - (row % PATCH_SIDE)) * width + column - (column % PATCH_SIDE);
}

/**
 * @param {import("./machine.js").Machine} machine
 * @param {Value} value
 * @param {number} wanted An element that the patch must hold.
 * @param {Value} [counterpart] A value of the same type, to compare this one with.
 * @returns {Patch}
 */
export function patchOf(machine, value, wanted, counterpart) {
    const { width, height } = tableSize(value);
    if (height === 0) {
        return { value, rows: [] };
    }
    /** @param {number} element */
    const cellOf = (element) => {
        const text = machine.elementText(value, element);
        const other = counterpart ? machine.elementText(counterpart, element) : text;
        // Two spellings may be equal as numbers, such as 0 and -0.
        const areZeros = Number(text) === 0 && Number(other) === 0;
        return { element, text, differs: text !== other && !areZeros };
    };
    const corner = cornerOf(width, wanted);
    const rowCount = Math.min(PATCH_SIDE, height - Math.floor(corner / width));
    const columnCount = Math.min(PATCH_SIDE, width - (corner % width));
    const rows = Array.from({ length: rowCount }, (_, row) =>
        Array.from({ length: columnCount }, (_, column) => cellOf(corner + row * width + column)),
    );
    return { value, rows };
}
