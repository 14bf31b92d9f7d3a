// The digits example, whose expected probabilities come from JAX.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";

const root = join(import.meta.dirname, "../../..");

/** @param {string} name */
function elementsOf(name) {
    const npy = readFileSync(join(root, "examples/digits", name));
    return new Uint8Array(npy.subarray(10 + npy.readUInt16LE(8)));
}

export const text = readFileSync(join(root, "examples/digits/digits.mlir"), "utf8");
export const images = elementsOf("images.npy");
const expected = new Float32Array(elementsOf("probabilities.npy").buffer);

/**
 * Packs it, or another module, with the command under WASI, which `tools/cross wasm32` builds.
 * @param {string} kernels
 */
export function pack(kernels, input = text) {
    const folder = mkdtempSync(join(tmpdir(), "libhlo-"));
    const hlo = ["--no-warnings", join(root, "tools/npm/scripts/wasi.js"), join(root, "build-wasm32/tools/hlo")];
    try {
        const words = ["pack", "-", "--kernels", kernels, "-o", "digits.hlopack"];
        execFileSync(process.execPath, [...hlo, ...words], { cwd: folder, input });
        return readFileSync(join(folder, "digits.hlopack"));
    } finally {
        rmSync(folder, { recursive: true });
    }
}

/** @param {ArrayLike<number | bigint>} probabilities */
export function assertAgreesWithJax(probabilities) {
    assert.equal(probabilities.length, expected.length);
    expected.forEach((value, i) => assert.ok(Math.abs(Number(probabilities[i]) - value) < 1e-5, `element ${i}`));
}
