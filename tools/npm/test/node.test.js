import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { HloError, load } from "../src/index.js";
import * as digits from "./digits.js";

/** @type {(type: string, op?: string) => string} */
const binary = (type, op = "add") => `func.func @main(%x: tensor<${type}>, %y: tensor<${type}>) -> tensor<${type}> {
  %0 = stablehlo.${op} %x, %y : tensor<${type}>
  return %0 : tensor<${type}>
}`;

for (const kernels of /** @type {const} */ (["reference", "tile"])) {
    const image = digits.pack(kernels);
    for (const simd of [true, false]) {
        for (const [form, source] of Object.entries({ text: digits.text, image })) {
            test(`digits from ${form}, ${kernels} kernels, simd ${simd}`, async () => {
                const model = await load(source, { kernels, simd });
                assert.deepEqual(model.parameters[0].shape, [10, 8, 8]);
                assert.deepEqual([model.results[0].dtype, model.results[0].shape], ["f32", [10, 10]]);
                digits.assertAgreesWithJax(model.run(digits.images)[0].data);
            });
        }
    }
}

/** @type {[type: string, x: import("../src/index.js").TypedArray, doubled: import("../src/index.js").TypedArray][]} */
const sums = [
    ["f32", Float32Array.of(1.5), Float32Array.of(3)],
    ["0xf64", Float64Array.of(), Float64Array.of()],
    ["2xi8", Int8Array.of(-3, 100), Int8Array.of(-6, -56)],
    ["2xui8", Uint8ClampedArray.of(3, 200), Uint8Array.of(6, 144)],
    ["1xi64", BigInt64Array.of(2n ** 60n + 1n), BigInt64Array.of(2n ** 61n + 2n)],
    ["1xbf16", Uint16Array.of(0x3f80), Uint16Array.of(0x4000)],
    ["1xcomplex<f64>", Float64Array.of(1, -2), Float64Array.of(2, -4)],
    ["?x2xi32", Int32Array.of(1, 2, 3, 4), Int32Array.of(2, 4, 6, 8)],
];
for (const [type, x, doubled] of sums) {
    test(`adds tensor<${type}>`, async () => assert.deepEqual((await load(binary(type))).run(x, x)[0].data, doubled));
}

test("plans again for new shapes, and keeps earlier results", async () => {
    const model = await load(binary("?x?xi32", "multiply"));
    const [small, large] = [Int32Array.of(2, 3), new Int32Array(1 << 20).fill(5)];
    const [first] = model.run({ data: small, shape: [2, 1] }, { data: small, shape: [2, 1] });
    const [second] = model.run({ data: large, shape: [1024, 1024] }, { data: large, shape: [1024, 1024] });
    assert.deepEqual(first, { dtype: "s32", shape: [2, 1], data: Int32Array.of(4, 9) });
    assert.ok(second.data.every((value) => value === 25));
    assert.deepEqual(model.run(first, first)[0].data, Int32Array.of(16, 81));
});

test("runs the entry that is asked for", async () => {
    const model = await load(binary("i32") + binary("i32", "subtract").replace("main", "less"), { entry: "less" });
    assert.deepEqual(model.run(Int32Array.of(5), Int32Array.of(3))[0].data, Int32Array.of(2));
});

const pair = Float32Array.of(1, 2);
/** @type {[type: string, argument: unknown, message: RegExp][]} */
const badArguments = [
    ["2xf32", [1, 2], /argument 1 for f32\[2\] must be of type Float32Array/],
    ["2xf32", Int32Array.of(1, 2), /must be of type Float32Array/],
    ["2xf32", null, /must be of type Float32Array/],
    ["2xf32", Float32Array.of(1), /has 1 numbers, but the shape \[2\] takes 2/],
    ["2xf32", { data: pair, shape: [1, 2] }, /has the shape \[1,2\]/],
    ["2xf32", { data: pair, dtype: "c64" }, /has elements of type c64/],
    ["?xf32", { data: pair, shape: [-1] }, /f32\[\?\] has the shape \[-1\]/],
    ["?xf32", Float32Array.of(1, 2, 3), /add/],
];
for (const [type, argument, message] of badArguments) {
    test(`refuses an argument, and runs afterwards: ${message}`, async () => {
        const model = await load(binary(type));
        assert.throws(() => model.run(pair, /** @type {never} */ (argument)), { code: "invalid", message });
        assert.throws(() => model.run(pair), /takes 2 arguments, not 1/);
        assert.deepEqual(model.run(pair, pair)[0].data, Float32Array.of(2, 4));
    });
}

test("an error gives its place", async () => {
    const error = await load(binary("f32").replace("%x, %y :", "%x, %z :")).catch((thrown) => thrown);
    assert.ok(error instanceof HloError);
    assert.deepEqual([error.code, error.line, error.column], ["invalid", 2, 26]);
    assert.match(error.message, /^2:26: .*%z/);
});

test("refuses bad sources and options", async () => {
    const image = digits.pack("reference");
    await assert.rejects(load(image.subarray(0, 1000)), { code: "invalid" });
    image[image.length >> 1] ^= 1;
    await assert.rejects(load(image), { code: "invalid", message: /checksum/ });
    await assert.rejects(load(""), { code: "invalid" });
    await assert.rejects(load(/** @type {never} */ (3)), /must be a string/);
    await assert.rejects(load(digits.text, { kernels: /** @type {never} */ ("fast") }), /not "fast"/);
    await assert.rejects(load(digits.text, { maxSteps: -1 }), /whole number/);
    await assert.rejects(load(binary("500000000xf32")), { code: "no-memory" });
});

test("stops a run at maxSteps", async () => {
    const model = await load(digits.text, { maxSteps: 2 });
    assert.throws(() => model.run(digits.images), { code: "limit" });
});

test("runs, new plans and refusals leak nothing", async () => {
    const model = await load(binary("?xf32"), { kernels: "tile" });
    const [short, long] = [new Float32Array(100), new Float32Array(1000)];
    /** @param {number} rounds */
    const memoryAfter = (rounds) => {
        for (let i = 0; i < rounds; i++) {
            model.run(short, short);
            assert.throws(() => model.run(short, long), HloError);
            model.run(long, long);
        }
        return model.memoryBytes;
    };
    assert.equal(memoryAfter(10), memoryAfter(3000));
});

for (const disposes of [false, true]) {
    test(`a model's memory goes when it is ${disposes ? "disposed of" : "forgotten"}`, async () => {
        const before = process.memoryUsage().external;
        const kept = [];
        let each = 0;
        for (let i = 0; i < 20; i++) {
            const model = await load(binary("4000000xf32"));
            each = model.memoryBytes;
            if (disposes) {
                kept.push(model);
                model.dispose();
            }
        }
        for (let tries = 0; process.memoryUsage().external - before > 3 * each; tries++) {
            assert.ok(tries < 50, "the memory is still held");
            globalThis.gc?.();
            await setTimeout(20);
        }
        kept.forEach((model) => assert.throws(() => model.run(pair, pair), { code: "invalid", message: /disposed/ }));
    });
}

test("a bounded result has its real size in each run", async () => {
    const text = `HloModule m ENTRY e {
      n = s32[] parameter(0)
      x = s32[2,3] constant({{1, 2, 3}, {4, 5, 6}})
      ROOT y = s32[2,<=3] set-dimension-size(x, n), dimensions={1}
    }`;
    for (const model of [await load(text), await load(digits.pack("reference", text))]) {
        assert.equal(model.results.length, 1);
        assert.deepEqual(model.run(Int32Array.of(1)), [{ dtype: "s32", shape: [2, 1], data: Int32Array.of(1, 4) }]);
        assert.deepEqual(model.run(Int32Array.of(2))[0].data, Int32Array.of(1, 2, 4, 5));
    }
});

test("loads from a URL, a Response, a promise of one, and a Blob", async () => {
    const file = new URL("../../../examples/digits/digits.mlir", import.meta.url);
    const data = new URL(`data:,${encodeURIComponent(digits.text)}`);
    for (const source of [file, data, new Response(digits.text), fetch(data), new Blob([digits.text])]) {
        digits.assertAgreesWithJax((await load(source)).run(digits.images)[0].data);
    }
    await assert.rejects(load(new URL("missing.mlir", file)), { code: "failed", message: /missing\.mlir: ENOENT/ });
    await assert.rejects(load(new Response(digits.text, { status: 404 })), { code: "failed", message: /status 404/ });
    await assert.rejects(load("model.hlopack"), { code: "invalid", message: /new URL\("model.hlopack"/ });
    await assert.rejects(load(file, { signal: AbortSignal.abort() }), { name: "AbortError" });
});
