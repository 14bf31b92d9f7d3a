// The JavaScript side of binding.c: all that knows of pointers and layouts.

/**
 * @typedef {object} Value An operand or a result.
 * @property {string} name
 * @property {string} dtype
 * @property {number[]} shape
 * @property {number} step The step that made it,
 * @property {number} result and which of that step's results it is.
 *
 * @typedef {object} Step An instruction that has run: an hlo_event.
 * @property {number} index
 * @property {string} op
 * @property {string} within The function's name.
 * @property {number} line
 * @property {number} column
 * @property {number} depth
 * @property {Value[]} operands
 * @property {Value[]} results
 * @property {Check} [check] If the step is one; its op is then the check's name.
 *
 * @typedef {object} Check One of StableHLO's checks, which libhlo reads as a custom call.
 * @property {string} target Such as "check.expect_eq".
 * @property {string} failure "" if it passed.
 * @property {number} line
 * @property {number} column
 */

const [OK, PAUSED] = [0, 7];
const [STABLEHLO, HLO] = [0, 1];
const ENOSYS = () => 52;
const decoder = new TextDecoder();

/** What libhlo said of a program, its inputs or its run. */
export class Refusal extends Error {
    /** Lines and columns count from 1, and are 0 where there is none. */
    line = 0;
    column = 0;
}

export class Machine {
    passedChecks = 0;
    /** @type {Check | undefined} The first, which ends the run. */
    failedCheck;
    #failedAt = Infinity;
    /** @type {Map<number, Check>} By the step that comes next when the check runs. */
    #checks = new Map();
    /** @type {Record<string, (...args: number[]) => number>} */
    #wasm = {};
    #memory = new WebAssembly.Memory({ initial: 0 });
    #written = "";
    /** @type {(operand: number, element: number) => void} */
    #visit = () => {};
    /** @type {Map<number, string>} */
    #names = new Map();

    /** @param {WebAssembly.Module} module */
    static async create(module) {
        const machine = new Machine();
        const { exports } = await WebAssembly.instantiate(module, machine.#imports());
        machine.#wasm = /** @type {Record<string, () => number>} */ (exports);
        machine.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
        return machine;
    }

    #imports() {
        return {
            // The C library's snprintf links these in, and never calls them.
            wasi_snapshot_preview1: { fd_close: ENOSYS, fd_seek: ENOSYS, fd_write: ENOSYS },
            host: {
                /** @type {(user: number, bytes: number, size: number) => number} */
                host_write: (_, bytes, size) => {
                    this.#written += decoder.decode(new Uint8Array(this.#memory.buffer, bytes >>> 0, size));
                    return OK;
                },
                /** @type {(user: number, operand: number, element: bigint) => void} */
                host_source: (_, operand, element) => this.#visit(operand, Number(element)),
                /** @type {(target: number, failure: number, line: number, column: number) => void} */
                host_check: (target, failure, line, column) =>
                    this.#noteCheck({ target: this.#name(target), failure: this.#text(failure), line, column }),
            },
        };
    }

    /** @param {Check} check */
    #noteCheck(check) {
        if (this.failedCheck) {
            return;
        }
        this.#checks.set(this.stepCount, check);
        if (check.failure) {
            this.failedCheck = check;
            this.#failedAt = this.stepCount;
        } else {
            this.passedChecks++;
        }
    }

    opNames() {
        const names = [];
        for (let name; (name = this.#wasm.op_name(names.length)); ) {
            names.push(this.#text(name));
        }
        return names;
    }

    /** @param {string} op */
    meaning(op) {
        return this.#collect(() => this.#wasm.write_meaning(this.#copyIn(op).address));
    }

    /** @param {string} op */
    example(op) {
        // StableHLO would show an op that only XLA has as other ops, or not at all.
        const form = op.startsWith("xla.") ? HLO : STABLEHLO;
        return this.#collect(() => this.#wasm.write_example(this.#copyIn(op).address, form));
    }

    /**
     * @param {string} program
     * @returns {number} How many parameters it has.
     */
    read(program) {
        const { address, size } = this.#copyIn(program);
        this.#check(this.#wasm.read_module(address, size));
        return this.#wasm.parameter_count();
    }

    /**
     * Reads a text and forgets it, which leaves the run alone.
     * @param {string} program
     * @returns {Refusal | undefined}
     */
    firstProblemIn(program) {
        const { address, size } = this.#copyIn(program);
        const status = this.#wasm.try_module(address, size);
        this.#wasm.release(address);
        return status === OK ? undefined : this.#lastError();
    }

    /**
     * @param {number} index
     * @param {string} literal
     */
    setArgument(index, literal) {
        this.#check(this.#wasm.set_argument(index, this.#copyIn(literal).address));
    }

    /** Runs the first instruction. Like `resume`, it says whether the run is over. */
    start() {
        return this.#isOver(this.#wasm.start());
    }

    resume() {
        return this.#isOver(this.#wasm.resume());
    }

    get stepCount() {
        return this.#wasm.event_count();
    }

    /** The steps that are checks. A check in a reducer has no step, nor has one after the steps that are kept. */
    checkSteps() {
        const indices = [...this.#checks.keys()].filter((index) => index < this.stepCount);
        return indices.map((index) => this.step(index)).filter(({ check }) => check);
    }

    get isFull() {
        return this.#wasm.trace_is_full() !== 0;
    }

    /**
     * @param {number} index
     * @returns {Step}
     */
    step(index) {
        const [op, within, line, column, depth, operands, results] = this.#words(this.#wasm.describe_event(index), 7);
        const values = Array.from({ length: operands + results }, (_, position) => this.#value(index, position));
        const check = this.#name(op) === "stablehlo.custom_call" ? this.#checks.get(index) : undefined;
        return {
            ...{ index, op: check?.target ?? this.#name(op), within: this.#name(within), line, column, depth, check },
            operands: values.slice(0, operands),
            results: values.slice(operands),
        };
    }

    /**
     * @param {Value} value
     * @param {number} element In row-major order.
     */
    elementText({ step, result }, element) {
        const operandCount = this.#words(this.#wasm.describe_event(step), 7)[5];
        return this.#text(this.#wasm.describe_element(step, operandCount + result, element));
    }

    /**
     * @param {Value} value
     * @param {number} element
     * @param {(operand: number, element: number) => void} visit Gets each operand element that made it.
     * @returns {boolean} Whether the op has a formula that tells.
     */
    visitSources({ step, result }, element, visit) {
        this.#visit = visit;
        return this.#wasm.visit_sources(step, result, element) !== 0;
    }

    /**
     * @param {number} index
     * @param {number} position
     * @returns {Value}
     */
    #value(index, position) {
        const [name, dtype, rank, dims, step, result] = this.#words(this.#wasm.describe_value(index, position), 6);
        const shape = rank ? Array.from(new BigInt64Array(this.#memory.buffer, dims, rank), Number) : [];
        // A check that holds its expected value becomes a constant, with a made-up name, and then a custom call.
        const isExpected = this.#checks.has(step + 1) && /^_\d+$/.test(this.#name(name));
        return { name: isExpected ? "expected" : this.#name(name), dtype: this.#name(dtype), shape, step, result };
    }

    /** @param {string} text */
    #copyIn(text) {
        const bytes = new TextEncoder().encode(`${text}\0`);
        const address = this.#wasm.allocate(bytes.length) >>> 0;
        if (!address) {
            throw new Refusal(`out of memory: cannot allocate ${bytes.length} bytes`);
        }
        new Uint8Array(this.#memory.buffer).set(bytes, address);
        return { address, size: bytes.length - 1 };
    }

    /**
     * @param {number} address
     * @param {number} count
     */
    #words(address, count) {
        return new Uint32Array(this.#memory.buffer, address >>> 0, count);
    }

    /** @param {number} address */
    #text(address) {
        const rest = new Uint8Array(this.#memory.buffer, address >>> 0);
        return decoder.decode(rest.subarray(0, rest.indexOf(0)));
    }

    /** @param {number} address Of text that never changes. */
    #name(address) {
        const name = this.#names.get(address) ?? this.#text(address);
        this.#names.set(address, name);
        return name;
    }

    /** @param {() => number} write */
    #collect(write) {
        this.#written = "";
        this.#check(write());
        return this.#written;
    }

    /** @param {number} status */
    #isOver(status) {
        this.#check(status === PAUSED ? OK : status);
        // A failed check ends the run only once it has its step, which shows the two values side by side.
        return status === OK || this.stepCount > this.#failedAt || (this.failedCheck !== undefined && this.isFull);
    }

    /** @param {number} status */
    #check(status) {
        if (status !== OK) {
            throw this.#lastError();
        }
    }

    #lastError() {
        const diag = this.#wasm.last_error();
        const [line, column] = this.#words(diag, 2);
        return Object.assign(new Refusal(this.#text(diag + 8)), { line, column });
    }
}
