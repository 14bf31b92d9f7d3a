/// <reference lib="esnext.disposable" preserve="true" />
import { Binding } from "./binding.js";
import { disposedError } from "./error.js";
import { Signature } from "./signature.js";

/** @typedef {import("./binding.js").BoundPort} BoundPort */
/** @typedef {import("./names.js").Inputs} Inputs */
/** @typedef {import("./tensor.js").Argument} Argument */
/** @typedef {import("./tensor.js").Tensor} Tensor */

/**
 * @template Args
 * @typedef {Args extends Argument[] ? Tensor[] : Record<string, Tensor>} ResultsFor
 */

/**
 * All that it takes to make a model. It can be sent to a worker.
 * @typedef {object} Recipe
 * @property {WebAssembly.Module} wasm
 * @property {Uint8Array} bytes
 * @property {number | undefined} kernels The hlo_kernels to plan with. An image has none, as it is planned already.
 * @property {string | undefined} entry
 * @property {number} maxSteps
 */

/** @param {Recipe} recipe */
export async function makeModel({ wasm, bytes, kernels, entry, maxSteps }) {
    const binding = await Binding.create(wasm);
    if (kernels === undefined) {
        binding.openImage(bytes);
    } else {
        binding.readModule(bytes, entry);
    }
    return new Model(binding, kernels, maxSteps);
}

/** A module or an image that is ready to run on the caller's thread. It has a WebAssembly memory of its own. */
export class Model {
    /** @type {Binding | undefined} */
    #binding;
    #kernels;
    #maxSteps;
    #signature;
    /** @type {{dims: string, parameters: BoundPort[], results: BoundPort[]} | undefined} */
    #program;

    /**
     * Use `load` instead.
     * @param {Binding} binding
     * @param {number | undefined} kernels
     * @param {number} maxSteps
     */
    constructor(binding, kernels, maxSteps) {
        this.#binding = binding;
        this.#kernels = kernels;
        this.#maxSteps = maxSteps;
        this.#signature = new Signature(binding.ports(false), binding.ports(true));
        this.parameters = this.#signature.parameters;
        this.results = this.#signature.results;
        if (this.parameters.every((port) => !port.shape.includes(-1))) {
            this.#programFor(binding, this.parameters);
        }
    }

    /** The size of the model's WebAssembly memory. */
    get memoryBytes() {
        return this.#binding?.buffer.byteLength ?? 0;
    }

    /**
     * Evaluates the model once. Arguments in order give an array of results, and one object of inputs by name gives an
     * object of results by name. The inputs are copied in, and the results are new arrays.
     * @template {Argument[] | [Inputs]} Args
     * @param {Args} args
     * @returns {ResultsFor<Args>}
     */
    run(...args) {
        const signature = this.#signature;
        if (signature.names.areNamed(args)) {
            const inOrder = signature.names.inOrder(/** @type {Inputs} */ (args[0]));
            return /** @type {ResultsFor<Args>} */ (signature.byName(this.#evaluate(inOrder)));
        }
        return /** @type {ResultsFor<Args>} */ (this.#evaluate(/** @type {Argument[]} */ (args)));
    }

    /** Lets go of the model's memory, even if something still refers to the model. Earlier results stay valid. */
    dispose() {
        this.#binding = undefined;
    }

    [Symbol.dispose]() {
        this.dispose();
    }

    /**
     * @param {Argument[]} args
     * @returns {Tensor[]}
     */
    #evaluate(args) {
        const binding = this.#binding;
        if (!binding) {
            throw disposedError();
        }
        const tensors = this.#signature.check(args);
        const { parameters, results } = this.#programFor(binding, tensors);
        // The check has made sure that the two arrays are of one type.
        parameters.forEach((port, i) => binding.elements(port).set(/** @type {never} */ (tensors[i].data)));
        binding.run(this.#maxSteps);
        return results.map((port, index) => {
            // A bounded dimension has its size only now.
            const shape = binding.resultShape(index, port.shape.length);
            return { dtype: port.dtype, shape, data: binding.elements({ ...port, shape }).slice() };
        });
    }

    /**
     * Plans again only if the shapes differ from the last ones.
     * @param {Binding} binding
     * @param {readonly {shape: readonly number[]}[]} args
     */
    #programFor(binding, args) {
        const dims = args.flatMap((argument) => argument.shape);
        if (this.#program?.dims !== dims.join()) {
            this.#program = undefined;
            if (this.#kernels !== undefined) {
                binding.plan(this.#kernels, dims);
            }
            this.#program = { dims: dims.join(), parameters: binding.ports(false), results: binding.ports(true) };
        }
        return this.#program;
    }
}
