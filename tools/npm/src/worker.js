// The worker's side of channel.js. It makes a model from the recipe in the first request, and runs it for each request.
import { HloError } from "./error.js";
import { makeModel } from "./model.js";

/** @typedef {import("./channel.js").Reply} Reply */
/** @typedef {import("./channel.js").Request} Request */

/** @type {import("./model.js").Model} */
let model;

/**
 * @param {Request} request
 * @returns {Promise<Reply>}
 */
async function answer({ recipe, args }) {
    try {
        model = recipe ? await makeModel(recipe) : model;
        return args ? { tensors: model.run(...args) } : { parameters: model.parameters, results: model.results };
    } catch (error) {
        // An error loses its class and its own fields on the way to another thread.
        const { code, message, line, column } = error instanceof HloError ? error : new HloError("failed", `${error}`);
        return { failure: { code, message, line, column }, isSpent: !model || !(error instanceof HloError) };
    }
}

const nodePort = globalThis.process?.getBuiltinModule?.("node:worker_threads").parentPort;
const port = /** @type {MessagePort} */ (/** @type {unknown} */ (nodePort ?? globalThis));
port.addEventListener("message", async ({ data }) => {
    const reply = await answer(data);
    port.postMessage(reply, reply.tensors?.map(({ data }) => data.buffer) ?? []);
});
