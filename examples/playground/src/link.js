// A link holds the program and its inputs after the #, which a browser sends to no host.

/** @typedef {import("./session.js").Source} Source */

const MAX_BYTES = 1 << 24;

/**
 * @param {BlobPart} bytes
 * @param {CompressionStream | DecompressionStream} codec
 */
async function through(bytes, codec) {
    const reader = new Blob([bytes]).stream().pipeThrough(codec).getReader();
    const chunks = [];
    let size = 0;
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
        size += next.value.length;
        if (size > MAX_BYTES) {
            throw new Error("The program is too large for a link.");
        }
        chunks.push(next.value);
    }
    return new Blob(chunks);
}

/**
 * @param {{topic: string, file: string}} place
 * @param {Source} [source] Without one, the link only names the file.
 */
export async function hashOf({ topic, file }, source) {
    if (!source) {
        return `#${new URLSearchParams({ topic, file })}`;
    }
    const json = JSON.stringify([source.program, source.inputs]);
    const packed = await (await through(json, new CompressionStream("deflate"))).arrayBuffer();
    const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
    const code = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    return `#${new URLSearchParams({ topic, file, code })}`;
}

/**
 * Throws if the link is damaged.
 * @param {string} hash
 * @returns {Promise<{topic: string, file: string, source?: Source}>}
 */
export async function readHash(hash) {
    const { topic = "", file = "", code } = Object.fromEntries(new URLSearchParams(hash.slice(1)));
    if (code === undefined) {
        return { topic, file };
    }
    const packed = Uint8Array.from(atob(code.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    const json = await (await through(packed, new DecompressionStream("deflate"))).text();
    const [program, inputs] = JSON.parse(json);
    return { topic, file, source: { program: String(program), inputs: String(inputs) } };
}
