// Inputs and results by name.
//
// JAX names each array by its path in the function's arguments or result, as in params['enc']['w']. A user names a
// parameter by that path or by an end of it, with any marks between the parts: "params/enc/w", "enc.w" or "w".
import { HloError } from "./error.js";

/** @typedef {import("./tensor.js").Argument} Argument */
/** @typedef {import("./tensor.js").Port} Port */
/** @typedef {{[name: string]: Argument | Inputs | readonly (Argument | Inputs)[]}} Inputs */

/** HLO text spells params['w'] as params__w__. */
const MARKS = /[^\p{L}\p{N}_]+|__+/u;
/** XLA makes names unique with a number, so that x becomes x.1. */
const UNIQUE_SUFFIX = /\.\d+$/;
/** A part of a result's path: ['key'], [0] or .field. */
const RESULT_PART = /\['(.*?)'\]|\[(\d+)\]|\.(\w+)/g;
const MOST_NAMES_LISTED = 8;

/** @param {string} name */
const partsOf = (name) => name.split(MARKS).filter(Boolean);

/** @type {(value: unknown) => value is Record<string, unknown>} */
const isRecord = (value) => typeof value === "object" && value !== null && !ArrayBuffer.isView(value);

/** @param {string[]} names */
function listed(names) {
    const rest = names.length - MOST_NAMES_LISTED;
    return names.slice(0, MOST_NAMES_LISTED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export class ParameterNames {
    #names;
    /** @type {Map<string, number[]>[]} The parameters by their names as written, by their paths, and by those ends. */
    #indices = [new Map(), new Map(), new Map()];

    /** @param {readonly Port[]} parameters */
    constructor(parameters) {
        const [asWritten, byPath, byEnd] = this.#indices;
        this.#names = parameters.map(({ name }, index) => name || `argument ${index}`);
        parameters.forEach(({ name }, index) => {
            /** @type {(map: Map<string, number[]>, key: string) => unknown} */
            const enter = (map, key) => map.get(key)?.push(index) ?? map.set(key, [index]);
            const parts = partsOf(name.replace(UNIQUE_SUFFIX, ""));
            enter(asWritten, name);
            parts.forEach((_, first) => enter(first === 0 ? byPath : byEnd, parts.slice(first).join("/")));
        });
    }

    /**
     * Whether the arguments of `run` are one object of named inputs, and not tensors in order.
     * @param {unknown[]} args
     */
    areNamed(args) {
        const [first] = args;
        if (args.length !== 1 || !isRecord(first) || Array.isArray(first)) {
            return false;
        }
        return !(ArrayBuffer.isView(first.data) && (this.#names.length === 1 || Array.isArray(first.shape)));
    }

    /**
     * @param {Inputs} inputs
     * @returns {Argument[]} One for each parameter.
     */
    inOrder(inputs) {
        /** @type {Map<number, [name: string, value: unknown]>} */
        const given = new Map();
        for (const [name, value] of this.#leavesOf(inputs, "")) {
            const index = this.#indexOf(name);
            const [earlier] = given.get(index) ?? [];
            if (earlier !== undefined) {
                throw new HloError(
                    "invalid",
                    `the inputs "${earlier}" and "${name}" are both for ${this.#names[index]}`,
                );
            }
            given.set(index, [name, value]);
        }
        const missing = this.#names.filter((_, index) => !given.has(index));
        if (missing.length > 0) {
            throw new HloError("invalid", `there is no input for ${listed(missing)}`);
        }
        return this.#names.map((_, index) => /** @type {Argument} */ (given.get(index)?.[1]));
    }

    /**
     * Flattens nested objects and arrays, as JAX does.
     * @param {Record<string, unknown>} tree
     * @param {string} prefix
     * @returns {[name: string, value: unknown][]}
     */
    #leavesOf(tree, prefix) {
        return Object.entries(tree).flatMap(([key, value]) => {
            const name = prefix + key;
            // An array of plain numbers is no input, but it is better refused as one than taken apart.
            const isTensor = isRecord(value) && (ArrayBuffer.isView(value.data) || typeof value[0] === "number");
            const isLeaf = !isRecord(value) || (isTensor && this.#matches(name).length > 0);
            return isLeaf ? [[name, value]] : this.#leavesOf(value, `${name}/`);
        });
    }

    /** @param {string} name */
    #matches(name) {
        const [asWritten, byPath, byEnd] = this.#indices;
        const path = partsOf(name).join("/");
        return asWritten.get(name) ?? byPath.get(path) ?? byEnd.get(path) ?? [];
    }

    /** @param {string} name */
    #indexOf(name) {
        const matches = this.#matches(name);
        if (matches.length === 0) {
            const known = listed(this.#names) || "none";
            throw new HloError("invalid", `no parameter is named "${name}"; the model has ${known}`);
        }
        if (matches.length > 1) {
            const rivals = listed(matches.map((index) => this.#names[index]));
            throw new HloError("invalid", `the name "${name}" fits several parameters: ${rivals}`);
        }
        return matches[0];
    }
}

/**
 * The key of result['a']['b'] is "a/b". A result without a name goes by its index, and so do all if two keys are equal.
 * @param {readonly Port[]} results
 */
export function resultKeys(results) {
    const keys = results.map(({ name }, index) => {
        const parts = Array.from(name.matchAll(RESULT_PART), ([, key, position, field]) => key ?? position ?? field);
        return parts.join("/") || name || String(index);
    });
    return new Set(keys).size === keys.length ? keys : keys.map((_, index) => String(index));
}
