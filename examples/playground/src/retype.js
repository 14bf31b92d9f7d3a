// Puts the inferred types into a program. A text states each value's type several times: at the op that makes it, at
// each use, and in the function's signature. So one changed attribute leaves a trail of mismatches. libhlo reports the
// first, with the type that it inferred. We write that type in, have the text read again, and so follow the trail.
import { itemsOf, offsetOf, outlineOf, surroundingsOf } from "./outline.js";

/** @typedef {import("./outline.js").Piece} Piece */
/** @typedef {import("./session.js").Problem} Problem */
/** @typedef {ReturnType<typeof surroundingsOf>} Surroundings Of the place of a mismatch. */
/** @typedef {{start: number, end: number, text: string}} Change */

/** A longer trail is mended in part, and the rest is offered next. */
const PATIENCE_MS = 2000;

/** The messages about mismatches. `type` is the inferred one, as HLO spells it. */
const RESULT =
    /: (?:result|element) (?<index>\d+) is declared as .*, but (?:the operands give|its operand is) (?<type>.*)$/;
const USE = /^(?<name>%\S+) has type (?<type>.*), but is used here as /;
const RETURN = /^(?<name>%\S+) has type (?<type>.*), but the function's result type is /;
const RESTATED = /^the shape of '.*' is given as .*, but it is (?<type>.*)$/;

/** @type {Record<string, string>} */
const irregularNames = { pred: "i1", c64: "complex<f32>", c128: "complex<f64>" };

/** @param {string} name */
function mlirElementType(name) {
    const float = name.replace(/(?<=^f\d)e.*/, (format) => format.toUpperCase());
    return irregularNames[name] ?? float.replace(/^s/, "i").replace(/^u/, "ui");
}

/** @param {string} type Such as (s32[2,3], pred[]), which is tuple<tensor<2x3xi32>, tensor<i1>>. */
function mlirType(type) {
    /** @type {(all: string, name: string, dims: string) => string} */
    const tensor = (_, name, dims) =>
        `tensor<${[...dims.split(",").filter(Boolean), mlirElementType(name)].join("x")}>`;
    const leaves = type.replace(/token(\[\])?/g, "!stablehlo.token").replace(/(\w+)\[([\d,?]*)\]/g, tensor);
    return leaves.replaceAll("(", "tuple<").replaceAll(")", ">");
}

/**
 * One type, several with commas between them, or a list in parentheses.
 * @param {Piece[]} pieces
 * @returns {{types: Piece[], rest: Piece[]}}
 */
function takeTypes(pieces) {
    if (pieces[0]?.text === "(") {
        return { types: itemsOf(pieces[0]).map(([type]) => type), rest: pieces.slice(1) };
    }
    let end = 1;
    while (pieces[end]?.text === ",") {
        end += 2;
    }
    return { types: pieces.slice(0, end).filter(({ text }) => text !== ","), rest: pieces.slice(end) };
}

/**
 * The operands' names, in the order of their types, and without the #1 of one of several results.
 * @param {Piece[]} head An op, from after its results' names up to its colon.
 */
function operandNames(head) {
    const pieces = head.flatMap((piece) => (piece.text === "(" ? piece.inside : [piece]));
    // A loop names its state as in (%state = %operand).
    const isOperand = pieces.map(({ text }, i) => text.startsWith("%") && pieces[i + 1]?.text !== "=");
    // A reduce writes each init value beside its input, but lists their types after all the inputs'.
    const inputs = pieces.filter((_, i) => isOperand[i] && pieces[i - 2]?.text !== "init");
    const inits = pieces.filter((_, i) => isOperand[i] && pieces[i - 2]?.text === "init");
    return [...inputs, ...inits].map(({ text }) => text.replace(/#\d+$/, ""));
}

/** @param {Piece[]} pieces From the start of an op of StableHLO. */
function signatureOf(pieces) {
    const start = pieces[0].text.startsWith("%") ? pieces.findIndex(({ text }) => text === "=") + 1 : 0;
    const colon = pieces.findIndex(({ text }, i) => i >= start && text === ":");
    const { types: operands, rest } = takeTypes(colon < 0 ? [] : pieces.slice(colon + 1));
    // Without an arrow, the same types serve for the operands and the results.
    const results = rest[0]?.text === "->" ? takeTypes(rest.slice(1)).types : operands;
    return { names: operandNames(pieces.slice(start, colon)), operands, results };
}

/** @param {Piece[]} before What precedes a function's body. */
function resultTypesOf(before) {
    const arrow = before.map(({ text }) => text).lastIndexOf("->");
    return arrow < 0 ? [] : takeTypes(before.slice(arrow + 1)).types;
}

/** @type {(message: string, surroundings: Surroundings) => Change[]} */
function changesInMlir(message, [{ from }, outer]) {
    const { index, name, type } = (RESULT.exec(message) ?? USE.exec(message) ?? RETURN.exec(message))?.groups ?? {};
    if (!type) {
        return [];
    }
    const { names, operands, results } = signatureOf(from);
    const positions = names.flatMap((other, i) => (other === name ? [i] : []));
    /** @type {(Piece | undefined)[]} */
    let places;
    if (USE.test(message)) {
        places = positions.map((i) => operands[i] ?? operands.at(-1));
    } else if (RETURN.test(message)) {
        places = positions.map((i) => resultTypesOf(outer?.before ?? [])[i]);
    } else if (message.includes(": element ")) {
        places = results.slice(0, 1).map((tuple) => itemsOf(tuple)[Number(index)]?.[0]);
    } else {
        places = [results[Number(index)]];
    }
    return places.flatMap((place) => (place ? [{ start: place.start, end: place.end, text: mlirType(type) }] : []));
}

/**
 * Replaces a shape of HLO, such as f32[2,3]{1,0}. Its layout stays, if that still has a place for each dimension.
 * @param {Piece[]} pieces From the start of the shape.
 * @param {string} text
 * @returns {Change[]}
 */
function changeOfShape([first, dims, layout], text) {
    if (first?.text === "(") {
        return [{ start: first.start, end: first.end, text }];
    }
    if (dims?.text !== "[") {
        return [];
    }
    const rank = text.endsWith("[]") ? 0 : text.split(",").length;
    const dropsLayout = layout?.text === "{" && layout.start === dims.end && itemsOf(dims).length !== rank;
    return [{ start: first.start, end: dropsLayout ? layout.end : dims.end, text }];
}

/** @type {(message: string, surroundings: Surroundings) => Change[]} */
function changesInHlo(message, [{ before, from }]) {
    const { index, type } = (RESULT.exec(message) ?? RESTATED.exec(message))?.groups ?? {};
    /** @param {string} mark */
    const after = (mark) => from.slice(from.findIndex(({ text }) => text === mark) + 1);
    if (!type) {
        return [];
    }
    if (index !== undefined) {
        const shape = after("=");
        const isOfOnePart = shape[0].text === "(" && (message.includes(": element ") || !type.startsWith("("));
        return changeOfShape(isOfOnePart ? (itemsOf(shape[0])[Number(index)] ?? []) : shape, type);
    }
    // The error points either at a computation's name, before its signature, or at an operand's name, after its shape.
    if (from[2]?.text === "->") {
        return changeOfShape(after("->"), type);
    }
    return changeOfShape(before.slice(before.map(({ text }) => text).lastIndexOf(",") + 1), type);
}

/**
 * The texts that might mend a mismatch. There are several if the message's name fits several operands.
 * @param {string} program
 * @param {Problem} problem
 */
function attemptsAt(program, problem) {
    const outline = outlineOf(program);
    const surroundings = surroundingsOf(outline, offsetOf(program, problem));
    if (!problem.line || surroundings.length === 0) {
        return [];
    }
    const isHlo = outline.inside.some(({ text }) => text === "HloModule" || text === "ENTRY");
    const changes = (isHlo ? changesInHlo : changesInMlir)(problem.message, surroundings);
    return changes.map(({ start, end, text }) => program.slice(0, start) + text + program.slice(end));
}

/**
 * Follows the trail as far as it goes. It ends at an op that no types would mend, such as a sum of two shapes, and
 * that op stays as it was.
 * @param {string} program
 * @param {(program: string) => Problem | undefined} firstProblemIn
 * @returns {string} The same program if there is nothing to put in.
 */
export function retyped(program, firstProblemIn) {
    const seen = new Set([program]);
    const deadline = performance.now() + PATIENCE_MS;

    /**
     * @param {string} text
     * @param {number} lastLine That of the mismatch which `text` is an attempt at.
     * @returns {string | undefined} Nothing if the attempt only leads in a circle.
     */
    function follow(text, lastLine) {
        const problem = firstProblemIn(text);
        const hasMovedOn = problem?.line !== lastLine;
        const attempts = problem ? attemptsAt(text, problem) : [];
        if (!problem || attempts.length === 0 || (hasMovedOn && text !== program && performance.now() > deadline)) {
            return text;
        }
        for (const attempt of attempts.filter((attempt) => !seen.has(attempt))) {
            seen.add(attempt);
            const mended = follow(attempt, problem.line);
            if (mended !== undefined) {
                return mended;
            }
        }
        return hasMovedOn ? text : undefined;
    }
    return follow(program, 0) ?? program;
}
