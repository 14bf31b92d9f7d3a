// The caller's side of a worker that holds a model. Requests wait in a queue, and only the first is with the worker.
//
// A worker that is deep in one instruction hears no message. So the way to stop a run is to end the worker, and the
// next request then starts another. That is why the recipe is kept here.
/* global Worker */
import { disposedError, HloError } from "./error.js";

/** @typedef {import("./model.js").Recipe} Recipe */
/** @typedef {import("./tensor.js").Port} Port */
/** @typedef {import("./tensor.js").Tensor} Tensor */

/** @typedef {{recipe?: Recipe, args?: Tensor[]}} Request Without arguments, it asks for the model's ports. */

/**
 * @typedef {object} Reply
 * @property {Tensor[]} [tensors]
 * @property {readonly Port[]} [parameters]
 * @property {readonly Port[]} [results]
 * @property {Pick<HloError, "code" | "message" | "line" | "column">} [failure]
 * @property {boolean} [isSpent] The worker has no model that it can trust after this failure.
 *
 * @typedef {{args?: Tensor[], resolve: (reply: Reply) => void, reject: (reason: unknown) => void}} Task
 *
 * @typedef {object} Thread What Node's workers and browsers' have in common.
 * @property {(request: Request, transfer: ArrayBuffer[]) => void} postMessage
 * @property {() => unknown} terminate
 * @property {() => void} [ref] In Node, keeps the process alive,
 * @property {() => void} [unref] and lets it end.
 */

/**
 * @param {(reply: Reply) => void} onReply
 * @param {(cause: string) => void} onCrash
 * @returns {Thread}
 */
function startThread(onReply, onCrash) {
    if (globalThis.process?.getBuiltinModule) {
        const threads = globalThis.process.getBuiltinModule("node:worker_threads");
        // Some of the options that Node was started with, such as --input-type, would be refused for a file.
        const worker = new threads.Worker(new URL("./worker.js", import.meta.url), { execArgv: [] });
        return worker.on("message", onReply).on("error", ({ message }) => onCrash(message));
    }
    // Bundlers find the worker's file by this very form.
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => onReply(data);
    worker.onerror = ({ message }) => onCrash(message || "its script, worker.js, did not load");
    return worker;
}

export class Channel {
    /** @type {Recipe | undefined} Until the channel is closed. */
    #recipe;
    /** @type {Thread | undefined} */
    #thread;
    /** @type {Task[]} */
    #queue = [];

    /** @param {Recipe} recipe */
    constructor(recipe) {
        this.#recipe = recipe;
    }

    /**
     * @param {Tensor[] | undefined} args Their buffers go to the worker.
     * @param {AbortSignal} [signal]
     * @returns {Promise<Reply>}
     */
    async ask(args, signal) {
        signal?.throwIfAborted();
        if (!this.#recipe) {
            throw disposedError();
        }
        let abort = () => {};
        try {
            return await new Promise((resolve, reject) => {
                const task = { args, resolve, reject };
                abort = () => this.#abort(task, signal?.reason);
                signal?.addEventListener("abort", abort);
                if (this.#queue.push(task) === 1) {
                    this.#sendFirst();
                }
            });
        } finally {
            signal?.removeEventListener("abort", abort);
        }
    }

    close() {
        this.#recipe = undefined;
        this.#endThread();
        this.#queue.splice(0).forEach(({ reject }) => reject(disposedError()));
    }

    #sendFirst() {
        if (this.#queue.length === 0) {
            this.#thread?.unref?.();
            return;
        }
        const [{ args }] = this.#queue;
        const recipe = this.#thread ? undefined : this.#recipe;
        try {
            this.#thread ??= this.#start();
            this.#thread.ref?.();
            this.#thread.postMessage(
                { recipe, args },
                args?.map(({ data }) => /** @type {ArrayBuffer} */ (data.buffer)) ?? [],
            );
        } catch (error) {
            this.#crash(`${error}`);
        }
    }

    #start() {
        // What an ended worker had already sent may still arrive, and must not be taken for a later one's.
        const thread = startThread(
            (reply) => thread === this.#thread && this.#settleFirst(reply),
            (cause) => thread === this.#thread && this.#crash(cause),
        );
        return thread;
    }

    /** @param {Reply} reply */
    #settleFirst(reply) {
        const task = this.#queue.shift();
        if (reply.isSpent) {
            this.#endThread();
        }
        if (reply.failure) {
            const { code, message, line, column } = reply.failure;
            task?.reject(Object.assign(new HloError(code, message), { line, column }));
        } else {
            task?.resolve(reply);
        }
        this.#sendFirst();
    }

    /** @param {string} cause */
    #crash(cause) {
        this.#settleFirst({ failure: new HloError("failed", `the worker has failed: ${cause}`), isSpent: true });
    }

    /**
     * @param {Task} task
     * @param {unknown} reason
     */
    #abort(task, reason) {
        const wasRunning = task === this.#queue[0];
        this.#queue = this.#queue.filter((other) => other !== task);
        task.reject(reason);
        if (wasRunning) {
            this.#endThread();
            this.#sendFirst();
        }
    }

    #endThread() {
        this.#thread?.terminate();
        this.#thread = undefined;
    }
}
