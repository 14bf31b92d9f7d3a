/// <reference lib="esnext.disposable" preserve="true" />
import { Channel } from "./channel.js";
import { HloError } from "./error.js";
import { Signature } from "./signature.js";

/** @typedef {import("./names.js").Inputs} Inputs */
/** @typedef {import("./tensor.js").Argument} Argument */
/** @typedef {import("./tensor.js").Tensor} Tensor */
/** @typedef {{signal?: AbortSignal}} RunOptions */

/** @type {FinalizationRegistry<Channel>} Ends the worker of a model that was forgotten instead of disposed of. */
const forgotten = new FinalizationRegistry((channel) => channel.close());

/**
 * @param {import("./model.js").Recipe} recipe
 * @param {AbortSignal} [signal]
 */
export async function makeWorkerModel(recipe, signal) {
    const channel = new Channel({ ...recipe, bytes: recipe.bytes.slice() });
    const { parameters = [], results = [] } = await channel.ask(undefined, signal);
    return new WorkerModel(channel, new Signature(parameters, results));
}

/** A module or an image that is ready to run in a worker of its own. Its runs take place one after another. */
export class WorkerModel {
    #channel;
    #signature;

    /**
     * Use `loadInWorker` instead.
     * @param {Channel} channel
     * @param {Signature} signature
     */
    constructor(channel, signature) {
        this.#channel = channel;
        this.#signature = signature;
        this.parameters = signature.parameters;
        this.results = signature.results;
        forgotten.register(this, channel);
    }

    /**
     * Evaluates the model on an array of arguments. They are copied before this returns.
     * @overload
     * @param {readonly Argument[]} args
     * @param {RunOptions} [options] If its signal is aborted, the run stops at once, and rejects with the reason.
     * @returns {Promise<Tensor[]>}
     */
    /**
     * Evaluates the model on inputs by name, and gives the results by name.
     * @overload
     * @param {Inputs} inputs
     * @param {RunOptions} [options]
     * @returns {Promise<Record<string, Tensor>>}
     */
    /**
     * @param {readonly Argument[] | Inputs} inputs
     * @param {RunOptions} [options]
     */
    async run(inputs, { signal } = {}) {
        if (typeof inputs !== "object" || inputs === null || ArrayBuffer.isView(inputs)) {
            throw new HloError(
                "invalid",
                "a model in a worker takes an array of arguments, or an object of named inputs",
            );
        }
        const args = Array.isArray(inputs) ? inputs : this.#signature.names.inOrder(/** @type {Inputs} */ (inputs));
        const copies = this.#signature.check(args).map(({ dtype, shape, data }) => ({
            dtype,
            shape: [...shape],
            data: copyOf(data),
        }));
        const { tensors = [] } = await this.#channel.ask(copies, signal);
        // This use of the model, after the wait, also keeps it from being collected while it runs.
        const named = this.#signature.byName(tensors);
        return Array.isArray(inputs) ? tensors : named;
    }

    /** Ends the worker, which frees its memory. Runs that have not ended are rejected. */
    dispose() {
        this.#channel.close();
    }

    [Symbol.dispose]() {
        this.dispose();
    }
}

/**
 * The array's own slice will not do: that of Node's Buffer copies nothing.
 * @param {import("./tensor.js").TypedArray} data
 * @returns {import("./tensor.js").TypedArray}
 */
function copyOf(data) {
    return Uint8Array.prototype.slice.call(data);
}
