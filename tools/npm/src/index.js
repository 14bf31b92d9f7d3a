// libhlo evaluates XLA HLO and StableHLO graphs on typed arrays.
import { Binding } from "./binding.js";
import { HloError } from "./error.js";
import { Model } from "./model.js";
import { hasSimd, instantiate } from "./wasm.js";

export { HloError, Model };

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
 */

/** In the order of hlo_kernels. */
const kernelNames = ["reference", "tile"];
const imageMagic = "\x89HLO";

/** @param {unknown} source */
function bytesOf(source) {
    if (typeof source === "string") {
        return new TextEncoder().encode(source);
    }
    if (ArrayBuffer.isView(source)) {
        return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
    }
    if (Object.prototype.toString.call(source) === "[object ArrayBuffer]") {
        return new Uint8Array(/** @type {ArrayBuffer} */ (source));
    }
    throw new HloError("invalid", "the source must be a string, an ArrayBuffer or a view of one");
}

/**
 * Loads a module in any form that libhlo reads, or an image from `hlo pack`. An image needs only the smaller WASM file.
 * @param {string | ArrayBuffer | ArrayBufferView} source Borrowed until the promise settles.
 * @param {LoadOptions} [options]
 * @returns {Promise<Model>}
 */
export async function load(source, { kernels = "reference", entry, maxSteps = 0, simd = hasSimd() } = {}) {
    if (!kernelNames.includes(kernels)) {
        throw new HloError("invalid", `kernels must be "reference" or "tile", not "${kernels}"`);
    }
    if (!Number.isSafeInteger(maxSteps) || maxSteps < 0) {
        throw new HloError("invalid", `maxSteps must be a whole number, not ${maxSteps}`);
    }
    const bytes = bytesOf(source);
    const isImage = [...imageMagic].every((letter, i) => bytes[i] === letter.charCodeAt(0));
    const binding = new Binding(await instantiate(isImage, simd));
    if (isImage) {
        binding.openImage(bytes);
    } else {
        binding.readModule(bytes, entry);
    }
    return new Model(binding, isImage ? undefined : kernelNames.indexOf(kernels), maxSteps);
}
