// Installs what `npm pack` makes into an empty project, and uses it from TypeScript.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pack } from "./digits.js";

const program = `import { load, loadInWorker, type Tensor } from "libhlo";
const model = await load("HloModule m ENTRY e { x = s32[2] parameter(0) ROOT y = s32[2] negate(x) }");
const results: Tensor[] = model.run(Int32Array.of(1, -2));
const named: Record<string, Tensor> = model.run({ x: results[0] });
// The idle worker must not keep the process alive.
const remote = await loadInWorker("HloModule m ENTRY e { x = s32[2] parameter(0) ROOT y = s32[2] add(x, x) }");
const [doubled] = await remote.run([named[0]], { signal: new AbortController().signal });
console.log(results[0].data.join(), doubled.data.join());
// @ts-expect-error: a plain array is no argument
export const misuse = () => model.run([1, -2]);
`;

/** It has the names that the README uses. */
const ceiling = `func.func @main(%a: tensor<3xf32> loc("x")) -> (tensor<3xf32> {jax.result_info = "result['probabilities']"}) {
  %b = stablehlo.ceil %a : tensor<3xf32>
  return %b : tensor<3xf32>
}`;

test("the archive works, has types, and runs its README's examples", (t) => {
    const [source, cwd] = [join(import.meta.dirname, ".."), mkdtempSync(join(tmpdir(), "libhlo-"))];
    /** @type {(command: string, ...words: string[]) => string} */
    const run = (command, ...words) => execFileSync(command, words, { cwd, encoding: "utf8", timeout: 120_000 }).trim();
    t.after(() => rmSync(cwd, { recursive: true }));

    writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
    writeFileSync(join(cwd, "main.ts"), program);
    const archive = run("npm", "pack", "--silent", "--ignore-scripts", source);
    run("npm", "install", "--offline", "--no-audit", `./${archive}`);
    run(join(source, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "main.ts");
    assert.equal(run("node", "main.js"), "-1,2 2,-4");

    writeFileSync(join(cwd, "model.mlir"), ceiling);
    writeFileSync(join(cwd, "model.hlopack"), pack("tile", ceiling));
    const readme = readFileSync(join(cwd, "node_modules/libhlo/README.md"), "utf8");
    const outputs = Array.from(readme.matchAll(/```js\n([^`]*)```/g), ([, example]) => {
        writeFileSync(join(cwd, "example.js"), example);
        return run("node", "example.js");
    });
    assert.deepEqual(outputs, Array(2).fill("[ 3 ] Float32Array(3) [ 1, 1, 1 ]"));
});
