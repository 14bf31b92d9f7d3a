// libhlo evaluates XLA HLO and StableHLO graphs on typed arrays.
//
// A source is a module, which libhlo reads and plans, or an image, which `hlo pack` has planned already. Loading one
// gives a model, whose ports are its parameters and its results. Each model has a WebAssembly instance of its own, and
// no array that a caller sees lies in that instance's memory, so a model can be dropped at any time.
import { HloError } from "./error.js";
import { makeModel, Model } from "./model.js";
import { bytesOf } from "./source.js";
import { compile, hasSimd } from "./wasm.js";
import { makeWorkerModel, WorkerModel } from "./worker-model.js";

export { HloError, Model, WorkerModel };

/** @typedef {import("./names.js").Inputs} Inputs */
/** @typedef {import("./source.js").Source} Source */
/** @typedef {import("./tensor.js").Argument} Argument */
/** @typedef {import("./tensor.js").Port} Port */
/** @typedef {import("./tensor.js").Tensor} Tensor */
/** @typedef {import("./tensor.js").TypedArray} TypedArray */

/**
 * @typedef {object} LoadOptions
 * @property {"reference" | "tile"} [kernels] "reference", the default, gives the same bits on every target; "tile" is
 *     fast. An image has the kernels that it was packed with.
 * @property {string} [entry] The module's function to run.
 * @property {number} [maxSteps] A run throws after this many instructions.
 * @property {boolean} [simd] Whether to use SIMD128; by default, if the engine has it.
 * @property {AbortSignal} [signal] Aborts the loading.
 */

/** In the order of hlo_kernels. */
const kernelNames = ["reference", "tile"];
/** 0x89, and then "HLO". A bundler may rewrite a string so that its meaning depends on the page's character set. */
const imageMagic = [0x89, 0x48, 0x4c, 0x4f];

/**
 * @param {Source | Promise<Source>} source
 * @param {LoadOptions} options
 * @returns {Promise<import("./model.js").Recipe>}
 */
async function recipeFor(source, { kernels = "reference", entry, maxSteps = 0, simd = hasSimd(), signal }) {
    const settled = await source;
    if (!kernelNames.includes(kernels)) {
        throw new HloError("invalid", `kernels must be "reference" or "tile", not "${kernels}"`);
    }
    if (!Number.isSafeInteger(maxSteps) || maxSteps < 0) {
        throw new HloError("invalid", `maxSteps must be a whole number, not ${maxSteps}`);
    }
    const bytes = await bytesOf(settled, signal);
    const isImage = imageMagic.every((byte, i) => bytes[i] === byte);
    const wasm = await compile(isImage, simd);
    signal?.throwIfAborted();
    return { wasm, bytes, kernels: isImage ? undefined : kernelNames.indexOf(kernels), entry, maxSteps };
}

/**
 * Loads a module in any form that libhlo reads, or an image from `hlo pack`, to run on the caller's thread.
 * @param {Source | Promise<Source>} source A string is the module's text. Bytes are borrowed until the promise settles.
 * @param {LoadOptions} [options]
 * @returns {Promise<Model>}
 */
export async function load(source, options = {}) {
    return makeModel(await recipeFor(source, options));
}

/**
 * Loads the same sources into a worker. Its runs leave the caller's thread free, and can be aborted.
 * @param {Source | Promise<Source>} source
 * @param {LoadOptions} [options]
 * @returns {Promise<WorkerModel>}
 */
export async function loadInWorker(source, options = {}) {
    return makeWorkerModel(await recipeFor(source, options), options.signal);
}
