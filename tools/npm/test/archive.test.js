// Installs what `npm pack` makes into an empty project, and uses it from TypeScript.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

const program = `import { load, type Tensor } from "libhlo";
const model = await load("HloModule m ENTRY e { x = s32[2] parameter(0) ROOT y = s32[2] negate(x) }");
const results: Tensor[] = model.run(Int32Array.of(1, -2));
console.log(results[0].data.join());
// @ts-expect-error: a plain array is no argument
export const misuse = () => model.run([1, -2]);
`;

test("the archive works, and has types", (t) => {
    const [source, cwd] = [join(import.meta.dirname, ".."), mkdtempSync(join(tmpdir(), "libhlo-"))];
    /** @type {(command: string, ...words: string[]) => string} */
    const run = (command, ...words) => execFileSync(command, words, { cwd, encoding: "utf8" }).trim();
    t.after(() => rmSync(cwd, { recursive: true }));

    writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
    writeFileSync(join(cwd, "main.ts"), program);
    const archive = run("npm", "pack", "--silent", "--ignore-scripts", source);
    run("npm", "install", "--offline", "--no-audit", `./${archive}`);
    run(join(source, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--skipLibCheck", "main.ts");
    assert.equal(run("node", "main.js"), "-1,2");
});
