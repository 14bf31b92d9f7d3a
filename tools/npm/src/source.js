// Turns each kind of source that `load` takes into bytes.
import { HloError } from "./error.js";

/** @typedef {string | ArrayBuffer | ArrayBufferView | URL | Response | Blob} Source */

/** No module can be written without a space or a brace, and few addresses have either. */
const ADDRESS = /^[^\s{]+$/;

/** @param {Response | Blob} body */
async function readBody(body) {
    if ("ok" in body && !body.ok) {
        throw new HloError("failed", `cannot fetch ${body.url || "the source"}: status ${body.status}`);
    }
    return new Uint8Array(await body.arrayBuffer());
}

/**
 * @param {URL} url
 * @param {AbortSignal} [signal]
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function download(url, signal) {
    /** @param {Error} cause */
    const fail = (cause) => {
        signal?.throwIfAborted();
        throw Object.assign(new HloError("failed", `cannot fetch ${url}: ${cause.message}`), { cause });
    };
    // Node's fetch reads no files.
    if (url.protocol === "file:" && globalThis.process?.getBuiltinModule) {
        const file = await globalThis.process
            .getBuiltinModule("node:fs/promises")
            .readFile(url, { signal })
            .catch(fail);
        return new Uint8Array(/** @type {ArrayBuffer} */ (file.buffer), file.byteOffset, file.length);
    }
    return readBody(await fetch(url, { signal }).catch(fail));
}

/**
 * @param {Source} source
 * @param {AbortSignal} [signal]
 * @returns {Promise<Uint8Array>}
 */
export async function bytesOf(source, signal) {
    if (typeof source === "string") {
        if (ADDRESS.test(source)) {
            const hint = `to load a file, pass new URL(${JSON.stringify(source.slice(0, 200))}, import.meta.url)`;
            throw new HloError("invalid", `a string must be the text of a module; ${hint}`);
        }
        return new TextEncoder().encode(source);
    }
    if (ArrayBuffer.isView(source)) {
        return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
    }
    // By name, as an object from another frame has another constructor.
    const kind = Object.prototype.toString.call(source).slice("[object ".length, -1);
    if (kind === "ArrayBuffer") {
        return new Uint8Array(/** @type {ArrayBuffer} */ (source));
    }
    if (kind === "URL") {
        return download(/** @type {URL} */ (source), signal);
    }
    if (["Response", "Blob", "File"].includes(kind)) {
        return readBody(/** @type {Response | Blob} */ (source));
    }
    throw new HloError(
        "invalid",
        "the source must be a string, a URL, a Response, a Blob, an ArrayBuffer or a view of one",
    );
}
