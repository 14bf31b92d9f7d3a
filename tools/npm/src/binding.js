// The JavaScript side of binding.c: all that knows of pointers and layouts.
import { HloError } from "./error.js";
import { arrayTypeOf, lengthOf } from "./tensor.js";

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(size: number) => number} allocate
 * @property {(block: number) => void} release
 * @property {() => number} last_error
 * @property {(isResult: boolean) => number} port_count
 * @property {(isResult: boolean, index: number) => number} describe_port
 * @property {(bytes: number, size: number) => number} open_image
 * @property {(bytes: number, size: number, entry: number) => number} read_module
 * @property {(kernels: number, dims: number) => number} plan
 * @property {(maxSteps: bigint) => number} run
 * @property {(index: number) => number} result_dims
 */

/** @typedef {import("./tensor.js").Port & {address: number}} BoundPort */

/** @type {Record<number, import("./error.js").ErrorCode>} By hlo_status. */
const errorCodes = { 1: "invalid", 2: "unsupported", 3: "no-memory", 4: "limit", 5: "failed" };
const PAUSED = 7;

// The C library's snprintf links these in, and never calls them.
const ENOSYS = () => 52;
const imports = { wasi_snapshot_preview1: { fd_close: ENOSYS, fd_seek: ENOSYS, fd_write: ENOSYS } };

export class Binding {
    #wasm;

    /** @param {WebAssembly.Module} module */
    static async create(module) {
        return new Binding(await WebAssembly.instantiate(module, imports));
    }

    /** @param {WebAssembly.Instance} instance */
    constructor(instance) {
        this.#wasm = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
    }

    /** Any call may replace it with a larger one. */
    get buffer() {
        return this.#wasm.memory.buffer;
    }

    /** @param {Uint8Array} bytes */
    openImage(bytes) {
        this.#check(this.#wasm.open_image(this.#copyIn(bytes), bytes.length));
    }

    /**
     * @param {Uint8Array} bytes
     * @param {string} [entry]
     */
    readModule(bytes, entry) {
        const name = entry === undefined ? 0 : this.#copyIn(new TextEncoder().encode(`${entry}\0`));
        const copy = this.#copyIn(bytes);
        const status = this.#wasm.read_module(copy, bytes.length, name);
        this.#wasm.release(copy);
        this.#wasm.release(name);
        this.#check(status);
    }

    /**
     * @param {number} kernels An hlo_kernels.
     * @param {number[]} dims Those of all the arguments.
     */
    plan(kernels, dims) {
        const copy = this.#copyIn(new Uint8Array(BigInt64Array.from(dims, BigInt).buffer));
        const status = this.#wasm.plan(kernels, copy);
        this.#wasm.release(copy);
        this.#check(status);
    }

    /** @param {number} maxSteps */
    run(maxSteps) {
        const status = this.#wasm.run(BigInt(maxSteps));
        if (status === PAUSED) {
            throw new HloError("limit", `the run did not end within ${maxSteps} steps`);
        }
        this.#check(status);
    }

    /**
     * @param {boolean} areResults
     * @returns {BoundPort[]}
     */
    ports(areResults) {
        return Array.from({ length: this.#wasm.port_count(areResults) }, (_, index) => {
            const words = this.#wasm.describe_port(areResults, index) >>> 0;
            const [name, dtype, rank, dims, address] = new Uint32Array(this.buffer, words, 5);
            return { name: this.#text(name), dtype: this.#text(dtype), shape: this.#shape(dims, rank), address };
        });
    }

    /**
     * @param {number} index Of a result of the last run.
     * @param {number} rank
     */
    resultShape(index, rank) {
        return this.#shape(this.#wasm.result_dims(index) >>> 0, rank);
    }

    /** @param {BoundPort} port */
    elements({ dtype, shape, address }) {
        return new (arrayTypeOf(dtype))(this.buffer, address, lengthOf(dtype, shape));
    }

    /** @param {Uint8Array} bytes */
    #copyIn(bytes) {
        const block = bytes.length < 2 ** 31 ? this.#wasm.allocate(bytes.length) >>> 0 : 0;
        if (!block) {
            throw new HloError("no-memory", `out of memory: cannot allocate ${bytes.length} bytes`);
        }
        new Uint8Array(this.buffer).set(bytes, block);
        return block;
    }

    /**
     * @param {number} address
     * @param {number} rank
     */
    #shape(address, rank) {
        return rank === 0 ? [] : Array.from(new BigInt64Array(this.buffer, address, rank), Number);
    }

    /** @param {number} address */
    #text(address) {
        const rest = new Uint8Array(this.buffer, address);
        return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
    }

    /** @param {number} status */
    #check(status) {
        if (status !== 0) {
            const diag = this.#wasm.last_error() >>> 0;
            const [line, column] = new Uint32Array(this.buffer, diag, 2);
            throw new HloError(errorCodes[status] ?? "failed", this.#text(diag + 8), line, column);
        }
    }
}
