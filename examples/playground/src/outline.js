// Reads just the outline of a program's text: its words, and how its brackets nest. That is enough to find the place
// of a type, in StableHLO and in HLO. What the text means is for libhlo to say.

/**
 * A word, a mark, or a pair of brackets with what is between them. A type such as tensor<2xf32> is one word.
 * @typedef {object} Piece
 * @property {string} text The opening bracket, for a pair.
 * @property {number} start
 * @property {number} end
 * @property {Piece[]} inside
 */

const TOKENS = /\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\]|\\.)*"|->|<=|[%@^!#]?\w(?:[\w.#$]|-(?!>))*|\S/g;

/**
 * @param {string} text
 * @returns {Piece} A pair of imaginary brackets around the whole text.
 */
export function outlineOf(text) {
    /** @type {Piece[]} */
    const open = [{ text: "", start: 0, end: text.length, inside: [] }];
    for (const { 0: token, index: start } of text.matchAll(TOKENS)) {
        const parent = open[open.length - 1];
        /** @type {Piece} */
        const piece = { text: token, start, end: start + token.length, inside: [] };
        const previous = parent.inside.at(-1);
        if (/^[)\]}>]$/.test(token) && open.length > 1) {
            parent.end = piece.end;
            open.pop();
        } else if (token === "<" && previous?.end === start && /^[!#\w]/.test(previous.text)) {
            open.push(previous);
        } else if (!/^\/[/*]/.test(token)) {
            parent.inside.push(piece);
            if (/^[([{<]$/.test(token)) {
                open.push(piece);
            }
        }
    }
    return open[0];
}

/**
 * The piece that starts at an offset, with its neighbours, and those of the brackets around it.
 * @param {Piece} outline
 * @param {number} offset
 * @returns {{before: Piece[], from: Piece[]}[]} For each level, the innermost first.
 */
export function surroundingsOf({ inside }, offset) {
    const index = inside.findIndex(({ end }) => end > offset);
    if (index < 0) {
        return [];
    }
    const level = { before: inside.slice(0, index), from: inside.slice(index) };
    return inside[index].start < offset ? [...surroundingsOf(inside[index], offset), level] : [level];
}

/**
 * The items of a list in brackets, which commas separate.
 * @param {Piece} list
 * @returns {Piece[][]}
 */
export function itemsOf(list) {
    /** @type {Piece[][]} */
    const items = [[]];
    for (const piece of list.inside) {
        if (piece.text === ",") {
            items.push([]);
        } else {
            items[items.length - 1].push(piece);
        }
    }
    return items.filter((item) => item.length > 0);
}

/**
 * libhlo counts lines from 1, and columns from 1 in bytes.
 * @param {string} text
 * @param {{line: number, column: number}} place
 */
export function offsetOf(text, { line, column }) {
    const lines = text.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
    const bytes = new TextEncoder().encode(lines[line - 1] ?? "").slice(0, Math.max(column - 1, 0));
    return start + new TextDecoder().decode(bytes).length;
}
