// The page's side of the worker. A new run drops every answer that is still due, so none is ever out of date.

/** @typedef {import("./session.js").Session} Session */
/** @typedef {import("./session.js").Outcome} Outcome */

/** How long a run may take to heed a stop. */
const PATIENCE_MS = 500;

export class Runner {
    /** @type {Worker | undefined} */
    #worker;
    /** @type {Map<number, {resolve: (value: any) => void, reject: (error: Error) => void}>} */
    #due = new Map();
    #lastId = 0;
    #progress = 0;
    /** @type {(() => void) | undefined} Set while a run is under way. */
    #replay;
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    #deadline;
    #onProgress;

    /** @param {(steps: number) => void} onProgress */
    constructor(onProgress) {
        this.#onProgress = onProgress;
    }

    /**
     * @param {import("./session.js").Job} job
     * @returns {Promise<Outcome>}
     */
    run(job) {
        return new Promise((resolve, reject) => {
            const finish = (/** @type {Outcome} */ outcome) => {
                clearTimeout(this.#deadline);
                this.#replay = undefined;
                resolve(outcome);
            };
            const start = (/** @type {number} */ lastStep) => {
                this.#reset();
                this.#replay = () => start(this.#progress);
                this.#progress = 0;
                if (lastStep > 0) {
                    this.#send("run", [job, lastStep]).then(finish, reject);
                } else {
                    finish({ end: "stopped", steps: 0, checks: 0, filled: 0, isFull: false });
                }
            };
            start(Infinity);
        });
    }

    /**
     * A worker that is deep in one long instruction hears nothing, and its trace ends with it. Runs are repeatable, so
     * a new worker then gets the trace back by running up to that instruction.
     */
    stop() {
        if (this.#replay) {
            this.#send("stop", []).catch(() => {});
            clearTimeout(this.#deadline);
            this.#deadline = setTimeout(this.#replay, PATIENCE_MS);
        }
    }

    /**
     * @template {"drawing" | "step" | "patch" | "sources" | "retyped"} Method
     * @param {Method} method
     * @param {Parameters<Session[Method]>} args
     * @returns {Promise<ReturnType<Session[Method]>>}
     */
    ask(method, ...args) {
        return this.#send(method, args);
    }

    #reset() {
        clearTimeout(this.#deadline);
        if (this.#due.size > 0 || this.#replay) {
            this.#worker?.terminate();
            this.#worker = undefined;
            this.#due.clear();
        }
    }

    /**
     * @param {keyof Session} method
     * @param {unknown[]} args
     */
    #send(method, args) {
        const id = ++this.#lastId;
        this.#worker ??= this.#startWorker();
        this.#worker.postMessage({ id, method, args });
        return new Promise((resolve, reject) => this.#due.set(id, { resolve, reject }));
    }

    #startWorker() {
        const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
        worker.onerror = () => this.#due.forEach(({ reject }) => reject(new Error("The worker has failed.")));
        worker.onmessage = ({ data: { id, value, error, progress } }) => {
            const caller = this.#due.get(id);
            this.#due.delete(id);
            if (progress !== undefined && worker === this.#worker) {
                this.#progress = progress;
                this.#onProgress(progress);
            } else if (error === undefined) {
                caller?.resolve(value);
            } else {
                caller?.reject(new Error(error));
            }
        };
        return worker;
    }
}
