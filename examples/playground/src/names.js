// How ops, values and elements are written.

/** @typedef {import("./machine.js").Value} Value */

/** @param {string} op */
export const shortOp = (op) => op.replace(/^stablehlo\./, "");

/** @param {Value} value */
export const nameOf = ({ name, result }) => (name ? `%${name}` : `result ${result}`);

/** @param {Value} value */
export const typeOf = ({ dtype, shape }) => (dtype === "token" ? dtype : `${dtype}[${shape}]`);

/**
 * @param {number[]} shape
 * @param {number} element In row-major order.
 */
export function indexOf(shape, element) {
    const index = [...shape];
    for (let d = shape.length - 1; d >= 0; d--) {
        index[d] = element % shape[d];
        element = Math.floor(element / shape[d]);
    }
    return index;
}

/**
 * The reverse of indexOf. It gives nothing if the shape has no such index.
 * @param {number[]} shape
 * @param {number[]} index
 */
export function elementAt(shape, index) {
    const fits = index.length === shape.length && index.every((i, d) => Number.isInteger(i) && i >= 0 && i < shape[d]);
    return fits ? index.reduce((element, i, d) => element * shape[d] + i, 0) : undefined;
}

/** @param {number[]} shape */
export const elementCount = (shape) => shape.reduce((count, size) => count * size, 1);

/**
 * @param {Value} value
 * @param {number} element
 */
export function elementName(value, element) {
    return nameOf(value) + (value.shape.length ? `[${indexOf(value.shape, element).join(", ")}]` : "");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
