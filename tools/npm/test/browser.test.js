// Serves the package to each headless browser.
/* global location */
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { test } from "node:test";
import { browserNames, launchBrowser } from "./browsers.js";
import * as digits from "./digits.js";
import { countdown } from "./modules.js";

/** @type {Record<string, string>} */
const mediaTypes = { "": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
/** @type {Record<string, string | Uint8Array>} */
const files = {
    "/": `<!doctype html><script type="importmap">{"imports": {"libhlo": "/src/index.js"}}</script>`,
    "/digits.mlir": digits.text,
    "/digits.hlopack": digits.pack("tile"),
};

/** @type {string[]} */
const fetched = [];

/** @type {import("node:http").RequestListener} */
function serve(request, response) {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const path = join(import.meta.dirname, "..", pathname);
    fetched.push(pathname);
    const body = files[pathname] ?? (existsSync(path) ? readFileSync(path) : undefined);
    response.writeHead(body ? 200 : 404, { "content-type": mediaTypes[extname(pathname)] ?? "text/plain" }).end(body);
}

/**
 * Runs in the page.
 * @param {{file: string, simd: boolean | undefined, pixels: number[]}} job
 */
async function classify({ file, simd, pixels }) {
    const { load } = await import("libhlo");
    const model = await load(new URL(file, location.href), { kernels: "tile", simd });
    return Array.from(model.run(Uint8Array.from(pixels))[0].data, Number);
}

/** @type {[file: string, simd: boolean | undefined, wasm: string][]} */
const cases = [
    ["digits.hlopack", undefined, "images.wasm"],
    ["digits.hlopack", false, "images-nosimd.wasm"],
    ["digits.mlir", undefined, "full.wasm"],
    ["digits.mlir", false, "full-nosimd.wasm"],
];

/**
 * Runs in the page.
 * @param {string} text
 */
async function abortAndGoOn(text) {
    const { loadInWorker } = await import("libhlo");
    const model = await loadInWorker(new Response(text));
    // The timer can only fire if the run leaves the page's thread free.
    const aborted = await model
        .run({ n: Int32Array.of(-1) }, { signal: AbortSignal.timeout(200) })
        .catch((e) => e.name);
    const { steps } = await model.run({ n: Int32Array.of(6) });
    model.dispose();
    return [aborted, steps.data[0]];
}

for (const name of browserNames) {
    test(`in ${name}`, async (t) => {
        const server = createServer(serve).listen(0, "127.0.0.1");
        t.after(() => server.close());
        await once(server, "listening");
        const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
        const browser = await launchBrowser(name);
        t.after(() => browser.close());
        const page = await browser.newPage();
        await page.goto(`http://127.0.0.1:${port}/`);

        await t.test("a page in place of a WASM file is named, and is not kept", async () => {
            files["/dist/full.wasm"] = files["/"];
            const failure = page.evaluate(classify, { file: "digits.mlir", simd: true, pixels: [] });
            await assert.rejects(failure, /cannot compile http:\S+\/dist\/full\.wasm; see that your server/);
            delete files["/dist/full.wasm"];
        });
        for (const [file, simd, wasm] of cases) {
            await t.test(`${file} runs on ${wasm} alone`, async () => {
                fetched.length = 0;
                digits.assertAgreesWithJax(await page.evaluate(classify, { file, simd, pixels: [...digits.images] }));
                const binaries = fetched.filter((path) => path.endsWith(".wasm"));
                assert.deepEqual(binaries, [`/dist/${wasm}`]);
            });
        }
        await t.test("an error gives its place", async () => {
            const place = await page.evaluate(async () => {
                const { load } = await import("libhlo");
                return load("HloModule m\nENTRY e {\n  ROOT x = f32[] negate(y)\n}").catch((e) => [e.name, e.line]);
            });
            assert.deepEqual(place, ["HloError", 3]);
        });
        await t.test("a missing file is named", async () => {
            const message = await page.evaluate(async () => {
                const { load } = await import("libhlo");
                return load(fetch("missing.hlopack")).catch((error) => error.message);
            });
            assert.equal(message, `cannot fetch http://127.0.0.1:${port}/missing.hlopack: status 404`);
        });
        await t.test("a run in a worker is aborted, and the next one ends", async () => {
            assert.deepEqual(await page.evaluate(abortAndGoOn, countdown), ["TimeoutError", 3]);
        });
    });
}
