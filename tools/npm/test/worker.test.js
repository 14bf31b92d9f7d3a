import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { getEventListeners, once } from "node:events";
import process from "node:process";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { HloError, loadInWorker } from "../src/index.js";
import * as digits from "./digits.js";
import { countdown } from "./modules.js";

/** @param {number} n */
const from = (n) => ({ n: Int32Array.of(n) });
const endless = from(-1);

test("runs an image, on copies of its arguments", async () => {
    const image = digits.pack("tile");
    const model = await loadInWorker(image);
    const pixels = Buffer.from(digits.images);
    const runs = [model.run([pixels]), model.run([pixels])];
    pixels.fill(0);
    for (const [probabilities] of await Promise.all(runs)) {
        digits.assertAgreesWithJax(probabilities.data);
    }
    assert.equal(pixels.length, digits.images.length);
    model.dispose();
});

test("an aborted run stops, and those behind it go on", async () => {
    const bytes = new TextEncoder().encode(countdown);
    const model = await loadInWorker(bytes);
    bytes.fill(0);
    const [running, waiting] = [new AbortController(), new AbortController()];
    const first = model.run(endless, { signal: running.signal });
    const second = model.run(endless, { signal: waiting.signal });
    const third = model.run(from(10), { signal: AbortSignal.timeout(60_000) });
    waiting.abort("not needed");
    await assert.rejects(second, (reason) => reason === "not needed");
    await setTimeout(50);
    running.abort();
    await assert.rejects(first, { name: "AbortError" });
    assert.deepEqual((await third).steps.data, Int32Array.of(5));
    await assert.rejects(model.run(from(2), { signal: running.signal }), { name: "AbortError" });
    assert.deepEqual(getEventListeners(running.signal, "abort"), []);
    model.dispose();
});

test("one long instruction can be aborted", async () => {
    const model = await loadInWorker(`HloModule m ENTRY e {
      x = f32[] parameter(0)
      a = f32[6000,6000] broadcast(x), dimensions={}
      ROOT b = f32[6000,6000] dot(a, a), lhs_contracting_dims={1}, rhs_contracting_dims={0}
    }`);
    await assert.rejects(model.run([Float32Array.of(1)], { signal: AbortSignal.timeout(500) }), {
        name: "TimeoutError",
    });
});

test("errors keep their class, code and place, and the model runs afterwards", async () => {
    const error = await loadInWorker(countdown.replace("%n, %two", "%n, %three")).catch((thrown) => thrown);
    assert.ok(error instanceof HloError);
    assert.deepEqual([error.code, error.line, error.column], ["invalid", 11, 36]);
    assert.match(error.message, /^11:36: %three/);

    const model = await loadInWorker(countdown, { maxSteps: 1000 });
    await assert.rejects(model.run(endless), { name: "HloError", code: "limit" });
    await assert.rejects(model.run({ m: Int32Array.of(2) }), /no parameter is named "m"/);
    await assert.rejects(model.run(/** @type {never} */ (Int32Array.of(2))), /takes an array of arguments/);
    assert.deepEqual((await model.run(from(2))).steps.data, Int32Array.of(1));
    model.dispose();
});

test("dispose ends the worker, and rejects its runs", async () => {
    const [[worker], model] = await Promise.all([once(process, "worker"), loadInWorker(countdown)]);
    const runs = [model.run(endless), model.run(from(2))];
    model.dispose();
    model.dispose();
    runs.push(model.run(from(2)));
    await Promise.all(runs.map((run) => assert.rejects(run, { code: "invalid", message: /disposed/ })));
    await once(worker, "exit");
});

test("a forgotten model's worker ends, but not while it runs", async () => {
    const started = once(process, "worker");
    let hasEnded = false;
    const run = loadInWorker(countdown).then((model) => model.run(from(400_000)));
    (await started)[0].on("exit", () => (hasEnded = true));
    for (let tries = 0; !hasEnded; tries++) {
        assert.ok(tries < 1000, "the worker is still there");
        globalThis.gc?.();
        await setTimeout(20);
    }
    assert.deepEqual((await run).steps.data, Int32Array.of(200_000));
});
