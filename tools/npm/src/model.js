import { HloError } from "./error.js";
import { checkArgument } from "./tensor.js";

/** @typedef {import("./binding.js").BoundPort} BoundPort */
/** @typedef {import("./tensor.js").Port} Port */

/** @type {(port: Port) => Port} */
const publicPart = ({ name, dtype, shape }) => Object.freeze({ name, dtype, shape: Object.freeze([...shape]) });

/** A module or an image that is ready to run. It owns its memory, which the garbage collector frees with it. */
export class Model {
    #binding;
    #kernels;
    #maxSteps;
    /** @type {{dims: string, parameters: BoundPort[], results: BoundPort[]} | undefined} */
    #program;

    /**
     * Use `load` instead.
     * @param {import("./binding.js").Binding} binding
     * @param {number | undefined} kernels What to plan with; an image is planned already.
     * @param {number} maxSteps
     */
    constructor(binding, kernels, maxSteps) {
        this.#binding = binding;
        this.#kernels = kernels;
        this.#maxSteps = maxSteps;
        /** @type {readonly Port[]} */
        this.parameters = Object.freeze(binding.ports(false).map(publicPart));
        /** @type {readonly Port[]} */
        this.results = Object.freeze(binding.ports(true).map(publicPart));
        if (this.parameters.every((port) => !port.shape.includes(-1))) {
            this.#programFor(this.parameters);
        }
    }

    /** The size of the model's WebAssembly memory. */
    get memoryBytes() {
        return this.#binding.buffer.byteLength;
    }

    /**
     * Evaluates the model once. The arguments are copied in, and the results are new arrays.
     * @param {...import("./tensor.js").Argument} args
     * @returns {import("./tensor.js").Tensor[]}
     */
    run(...args) {
        if (args.length !== this.parameters.length) {
            throw new HloError("invalid", `the model takes ${this.parameters.length} arguments, not ${args.length}`);
        }
        const tensors = this.parameters.map((port, index) => checkArgument(port, index, args[index]));
        const { parameters, results } = this.#programFor(tensors);
        // checkArgument has made sure that the two arrays are of one type.
        parameters.forEach((port, i) => this.#binding.elements(port).set(/** @type {never} */ (tensors[i].data)));
        this.#binding.run(this.#maxSteps);
        return results.map((port) => ({
            dtype: port.dtype,
            shape: [...port.shape],
            data: this.#binding.elements(port).slice(),
        }));
    }

    /**
     * Plans again only if the shapes differ from the last ones.
     * @param {readonly {shape: readonly number[]}[]} args
     */
    #programFor(args) {
        const dims = args.flatMap((argument) => argument.shape);
        if (this.#program?.dims !== dims.join()) {
            this.#program = undefined;
            if (this.#kernels !== undefined) {
                this.#binding.plan(this.#kernels, dims);
            }
            const [parameters, results] = [this.#binding.ports(false), this.#binding.ports(true)];
            this.#program = { dims: dims.join(), parameters, results };
        }
        return this.#program;
    }
}
