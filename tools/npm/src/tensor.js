// Element types as typed arrays, and the checking of arguments against parameters.
import { HloError } from "./error.js";

/**
 * @typedef {Int8Array | Uint8Array | Uint8ClampedArray | Int16Array | Uint16Array | Int32Array | Uint32Array
 *     | BigInt64Array | BigUint64Array | Float32Array | Float64Array} TypedArray
 */

/**
 * A parameter or a result.
 * @typedef {object} Port
 * @property {string} name "" where there is none.
 * @property {string} dtype As in HLO text, such as "f32".
 * @property {readonly number[]} shape -1 stands for a dynamic dimension.
 */

/**
 * @typedef {object} Tensor
 * @property {string} dtype
 * @property {readonly number[]} shape
 * @property {TypedArray} data In row-major order.
 */

/** @typedef {TypedArray | {data: TypedArray, shape?: readonly number[], dtype?: string}} Argument */

/** @typedef {{new (buffer: ArrayBuffer, at: number, length: number): TypedArray, name: string}} ArrayType */

/** @type {Record<string, ArrayType>} */
const arrayTypes = {
    s8: Int8Array,
    s16: Int16Array,
    s32: Int32Array,
    s64: BigInt64Array,
    u16: Uint16Array,
    u32: Uint32Array,
    u64: BigUint64Array,
    f16: Uint16Array,
    bf16: Uint16Array,
    f32: Float32Array,
    f64: Float64Array,
    c64: Float32Array,
    c128: Float64Array,
};

/**
 * The types that the table leaves out take one byte.
 * @param {string} dtype
 * @returns {ArrayType}
 */
export function arrayTypeOf(dtype) {
    return arrayTypes[dtype] ?? Uint8Array;
}

/**
 * The length of the typed array: a complex element is two numbers.
 * @param {string} dtype
 * @param {readonly number[]} shape
 */
export function lengthOf(dtype, shape) {
    return shape.reduce((product, size) => product * size, dtype.startsWith("c") ? 2 : 1);
}

/**
 * The parameter's shape, with a lone dynamic dimension worked out from the array's length.
 * @param {Port} port
 * @param {number} length
 */
function impliedShape(port, length) {
    const known = port.shape.filter((size) => size >= 0);
    const missing = Math.floor(length / lengthOf(port.dtype, known));
    const canInfer = known.length === port.shape.length - 1 && Number.isFinite(missing);
    return port.shape.map((size) => (size < 0 && canInfer ? missing : size));
}

/**
 * @param {Port} port
 * @param {number} index
 * @param {Argument} argument
 * @returns {Tensor}
 */
export function checkArgument(port, index, argument) {
    /** @param {string} reason */
    const refusal = (reason) => {
        const dims = port.shape.map((size) => (size < 0 ? "?" : size));
        const name = port.name && ` (its parameter is ${port.name})`;
        return new HloError("invalid", `argument ${index} for ${port.dtype}[${dims}] ${reason}${name}`);
    };
    const given = ArrayBuffer.isView(argument) ? { data: argument } : { ...argument };
    const { data, dtype = port.dtype } = given;
    // By name, as an array from another frame has another constructor.
    const wanted = arrayTypeOf(port.dtype).name;
    if (!ArrayBuffer.isView(data) || data[Symbol.toStringTag]?.replace("Clamped", "") !== wanted) {
        throw refusal(`must be of type ${wanted}`);
    }
    if (dtype !== port.dtype) {
        throw refusal(`has elements of type ${dtype}`);
    }

    const shape = given.shape ?? impliedShape(port, data.length);
    if (!given.shape && shape.includes(-1)) {
        throw refusal("needs a shape: pass {data, shape}");
    }
    /** @type {(size: number, d: number) => boolean} */
    const fits = (size, d) => Number.isSafeInteger(size) && size >= 0 && [-1, size].includes(port.shape[d]);
    if (shape.length !== port.shape.length || !shape.every(fits)) {
        throw refusal(`has the shape [${shape}]`);
    }
    if (data.length !== lengthOf(dtype, shape)) {
        throw refusal(`has ${data.length} numbers, but the shape [${shape}] takes ${lengthOf(dtype, shape)}`);
    }
    return { dtype, shape, data };
}
