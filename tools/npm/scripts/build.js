// Builds the four WASM files into dist/, and fails if one is over its limit.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { gzipSync } from "node:zlib";

const root = join(import.meta.dirname, "../../..");
const folder = join(import.meta.dirname, "..");
const gzippedLimits = { images: 220_000, full: 400_000 };
const features = ["bulk-memory", "nontrapping-float-to-int", "sign-ext", "mutable-globals"];
// The first kilobyte of memory is the far end of the stack.
const shrinking = ["-Oz", "--low-memory-unused", "--zero-filled-memory"];

mkdirSync(join(folder, "dist"), { recursive: true });
copyFileSync(join(root, "LICENSE"), join(folder, "LICENSE"));
for (const variant of ["", "-nosimd"]) {
    execFileSync(join(root, "tools/cross"), [`wasm32${variant}`, "--npm"], { stdio: "inherit" });
    for (const [name, limit] of Object.entries(gzippedLimits)) {
        const linked = join(root, `build-wasm32${variant}/tools/npm/${name}.wasm`);
        const shrunk = join(folder, `dist/${name}${variant}.wasm`);
        const enabled = [...features, ...(variant ? [] : ["simd"])].map((feature) => `--enable-${feature}`);
        execFileSync("wasm-opt", [...enabled, ...shrinking, linked, "-o", shrunk], { stdio: "inherit" });
        const bytes = readFileSync(shrunk);
        const gzipped = gzipSync(bytes, { level: 9 }).length;
        console.error(`${name}${variant}.wasm: ${bytes.length} bytes, ${gzipped} gzipped, of at most ${limit}`);
        if (gzipped > limit) {
            process.exitCode = 1;
        }
    }
}
