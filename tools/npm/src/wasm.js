// Chooses one of the four WASM files, and compiles it once.
import { HloError } from "./error.js";
import { download } from "./source.js";

/** A module whose one function takes a v128, so that it is valid only where SIMD128 is. */
const simdProbe = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 5, 1, 0x60, 1, 0x7b, 0);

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
async function downloadAndCompile(url) {
    const bytes = await download(url);
    // Many servers answer with a page where they have no file.
    return WebAssembly.compile(bytes).catch((cause) => {
        const hint = "see that your server or bundler provides the package's WASM files";
        throw Object.assign(new HloError("failed", `cannot compile ${url}; ${hint}: ${cause.message}`), { cause });
    });
}

/**
 * @param {boolean} isImage
 * @param {boolean} simd
 * @returns {Promise<WebAssembly.Module>}
 */
export function compile(isImage, simd) {
    const url = urlOf(isImage, simd);
    let module = compiled.get(url.href);
    if (!module) {
        module = downloadAndCompile(url);
        compiled.set(url.href, module);
        // The next load tries again.
        module.catch(() => compiled.delete(url.href));
    }
    return module;
}
