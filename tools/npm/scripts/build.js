// Builds the four WASM files into dist/, and fails if one is over its limit.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { gzipSync } from "node:zlib";

const root = join(import.meta.dirname, "../../..");
const folder = join(import.meta.dirname, "..");
const gzippedLimits = { images: 220_000, full: 400_000 };

mkdirSync(join(folder, "dist"), { recursive: true });
copyFileSync(join(root, "LICENSE"), join(folder, "LICENSE"));
for (const variant of ["", "-nosimd"]) {
    execFileSync(join(root, "tools/cross"), [`wasm32${variant}`, "--npm"], { stdio: "inherit" });
    for (const [name, limit] of Object.entries(gzippedLimits)) {
        const bytes = readFileSync(join(root, `build-wasm32${variant}/tools/npm/${name}.wasm`));
        const gzipped = gzipSync(bytes, { level: 9 }).length;
        writeFileSync(join(folder, `dist/${name}${variant}.wasm`), bytes);
        console.error(`${name}${variant}.wasm: ${bytes.length} bytes, ${gzipped} gzipped, of at most ${limit}`);
        if (gzipped > limit) {
            process.exitCode = 1;
        }
    }
}
