// Chooses one of the four WASM files, and compiles it once.

/** A module whose one function takes a v128, so that it is valid only where SIMD128 is. */
const simdProbe = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 5, 1, 0x60, 1, 0x7b, 0);

// The C library's snprintf links these in, and never calls them.
const ENOSYS = () => 52;
const imports = { wasi_snapshot_preview1: { fd_close: ENOSYS, fd_seek: ENOSYS, fd_write: ENOSYS } };

/** @type {Map<string, Promise<WebAssembly.Module>>} */
const compiled = new Map();

export function hasSimd() {
    return WebAssembly.validate(simdProbe);
}

/**
 * Each URL is spelled out, so that bundlers find the files.
 * @param {boolean} isImage
 * @param {boolean} simd
 */
function urlOf(isImage, simd) {
    if (isImage) {
        return simd
            ? new URL("../dist/images.wasm", import.meta.url)
            : new URL("../dist/images-nosimd.wasm", import.meta.url);
    }
    return simd ? new URL("../dist/full.wasm", import.meta.url) : new URL("../dist/full-nosimd.wasm", import.meta.url);
}

/** @param {URL} url */
async function download(url) {
    if (url.protocol === "file:" && globalThis.process?.getBuiltinModule) {
        return globalThis.process.getBuiltinModule("node:fs/promises").readFile(url);
    }
    const response = await fetch(url);
    if (!response.ok) {
        throw new Error(`libhlo cannot fetch ${url}: status ${response.status}`);
    }
    return response.arrayBuffer();
}

/**
 * @param {boolean} isImage
 * @param {boolean} simd
 * @returns {Promise<WebAssembly.Instance>}
 */
export async function instantiate(isImage, simd) {
    const url = urlOf(isImage, simd);
    let module = compiled.get(url.href);
    if (!module) {
        module = download(url).then((bytes) => WebAssembly.compile(bytes));
        compiled.set(url.href, module);
        // The next load tries again.
        module.catch(() => compiled.delete(url.href));
    }
    return WebAssembly.instantiate(await module, imports);
}
