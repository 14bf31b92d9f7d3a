// What a model takes and gives. A model in a worker has one on each side, so that a bad input never leaves the caller.
import { HloError } from "./error.js";
import { ParameterNames, resultKeys } from "./names.js";
import { checkArgument } from "./tensor.js";

/** @typedef {import("./tensor.js").Argument} Argument */
/** @typedef {import("./tensor.js").Port} Port */
/** @typedef {import("./tensor.js").Tensor} Tensor */

/** @type {(ports: readonly Port[]) => readonly Port[]} */
const frozen = (ports) =>
    Object.freeze(
        ports.map(({ name, dtype, shape }) => Object.freeze({ name, dtype, shape: Object.freeze([...shape]) })),
    );

export class Signature {
    #keys;

    /**
     * @param {readonly Port[]} parameters
     * @param {readonly Port[]} results
     */
    constructor(parameters, results) {
        this.parameters = frozen(parameters);
        this.results = frozen(results);
        this.names = new ParameterNames(parameters);
        this.#keys = resultKeys(results);
    }

    /**
     * @param {readonly Argument[]} args
     * @returns {Tensor[]}
     */
    check(args) {
        if (args.length !== this.parameters.length) {
            throw new HloError("invalid", `the model takes ${this.parameters.length} arguments, not ${args.length}`);
        }
        return this.parameters.map((port, index) => checkArgument(port, index, args[index]));
    }

    /**
     * @param {Tensor[]} results
     * @returns {Record<string, Tensor>}
     */
    byName(results) {
        return Object.fromEntries(results.map((tensor, index) => [this.#keys[index], tensor]));
    }
}
