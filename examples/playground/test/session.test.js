// What the worker does, without a browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Machine } from "../src/machine.js";
import { Session } from "../src/session.js";
import { lessonFile } from "./student.js";

/** @param {string} name */
const built = (name) => readFileSync(new URL(`../dist/${name}`, import.meta.url));
const module = await WebAssembly.compile(built("playground.wasm"));
/** @type {import("../src/topics.js").Topic[]} */
const topics = JSON.parse(built("topics.json").toString());
const examples = topics.filter(({ meaning, files }) => meaning && files.length > 0);

/** @param {import("../src/session.js").Job} job */
async function run(job) {
    const session = new Session(await Machine.create(module));
    return { session, ...(await session.run(job, Infinity, () => {})) };
}

/** @param {string} program */
const retyped = async (program) => new Session(await Machine.create(module)).retyped(program);

test("every op's example runs to its end", async () => {
    const failures = [];
    assert.ok(examples.length > 100);
    for (const { id, files } of examples) {
        const { end, problem } = await run(files[0]);
        if (end !== "done") {
            failures.push(`${id}: ${problem?.message}`);
        }
    }
    assert.deepEqual(failures, []);
});

test("every solution solves its exercise", async () => {
    const lessons = topics.filter(({ files }) => files[1]?.goal);
    assert.equal(lessons.length, 9);
    for (const { files } of lessons) {
        const { end, exercise } = await run({ ...files[2], goal: files[1].goal });
        assert.deepEqual([end, exercise], ["done", { departure: undefined }]);
        assert.ok(files[1].goal?.givens.length);
    }
});

/** @type {[type: string, inputs: string, elements: string | RegExp][]} */
const printedArrays = [
    ["2x2xf32", "[[ 1.  -2.5]\n [ 3.   4. ]]\n", "1 -2.5 3 4"],
    ["2x1x2xi32", "[[[1 2]]\n\n [[3 4]]]", "1 2 3 4"],
    ["2x2xi32", "array([[1, 2],\n       [3, 4]], dtype=int32)", "1 2 3 4"],
    ["f32", "Array(2.5, dtype=float32, weak_type=True)", "2.5"],
    ["2xi32", "np.array([1, 2])", "1 2"],
    ["2xi32", "[1, 2],", "1 2"],
    ["2xi1", "[ True False]", "True False"],
    ["2xcomplex<f32>", "[1.5+2.j  1. -3.5j]", "1.5+2j 1-3.5j"],
    ["2x2xi32", "[[1 2]\n [3 4]", /^Input 1: a bracket is never closed/],
    ["2000xi32", "[0 1 2 ... 1997 1998 1999]", /^Input 1: "\.\.\." stands for elements that were not printed/],
    ["2x2xi32", "[1 2]\n[3 4]", /has 1 parameter, but it got 2 inputs/],
];
for (const [type, inputs, elements] of printedArrays) {
    test(`the input ${JSON.stringify(inputs)}`, async () => {
        const program = `func.func @main(%x: tensor<${type}>) -> tensor<${type}> { return %x : tensor<${type}> }`;
        const { session, problem } = await run({ program, inputs });
        if (typeof elements !== "string") {
            assert.match(problem?.message ?? "", elements);
            return;
        }
        assert.equal(problem, undefined);
        const cells = session.patch(0, 0, 0).rows.flat();
        assert.equal(cells.map(({ text }) => text).join(" "), elements);
    });
}

/** Each «stale|inferred» is a type that must be replaced. Everything else must stay as it is. */
const staleTypes = {
    "several results, a call and a comment": `// tensor<2xi32> → π
      func.func @main(%x: tensor<2x3xf8E4M3FN>) -> («tensor<2xi32>|tensor<3xi32>» {jax.result_info = "a: b"}, tensor<2x3xi32>) {
        %i = stablehlo.iota dim = 1 : tensor<2x3xi32>
        %c = stablehlo.constant dense<0.0> : tensor<f8E4M3FN>
        %z = call @zero() : () -> «tensor<ui8>|tensor<i32>»
        %r:2 = stablehlo.reduce(%x init: %c), (%i init: %z) across dimensions = [0]
          : (tensor<2x3xf8E4M3FN>, «tensor<2xi32>|tensor<2x3xi32>», tensor<f8E4M3FN>, «tensor<ui8>|tensor<i32>»)
          -> («tensor<2xf32>|tensor<3xf8E4M3FN>», «tensor<2xi32>|tensor<3xi32>»)
          reducer(%a: tensor<f8E4M3FN>, %b: tensor<f8E4M3FN>) (%p: tensor<i32>, %q: tensor<i32>) {
            stablehlo.return %a, %p : tensor<f8E4M3FN>, «tensor<i1>|tensor<i32>»
          }
        %n = stablehlo.negate %r#1 : «tensor<2xi32>|tensor<3xi32>»
        return %n, %i : «tensor<2xi32>|tensor<3xi32>», tensor<2x3xi32>
      }
      func.func private @zero() -> «tensor<ui8>|tensor<i32>» {
        %z = stablehlo.constant dense<0> : tensor<i32>
        return %z : «tensor<ui8>|tensor<i32>»
      }`,
    "two results of one name, of which the second is stale": `
      func.func @main(%x: tensor<2xi8>, %y: tensor<ui8>) -> (tensor<2xi8>, «tensor<2xi8>|tensor<ui8>») {
        %r:2 = stablehlo.optimization_barrier %x, %y : tensor<2xi8>, «tensor<2xi8>|tensor<ui8>»
        return %r#0, %r#1 : tensor<2xi8>, «tensor<2xi8>|tensor<ui8>»
      }`,
    "a loop, a select and a tuple": `
      func.func @main(%x: tensor<4xcomplex<f32>>, %p: tensor<i1>) -> «tuple<tensor<2xi8>>|tuple<tensor<3xcomplex<f32>>>» {
        %s = stablehlo.slice %x [0:3] : (tensor<4xcomplex<f32>>) -> «tensor<2xi8>|tensor<3xcomplex<f32>>»
        %w = stablehlo.while(%a = %s) : «tensor<2xi8>|tensor<3xcomplex<f32>>»
        cond { stablehlo.return %p : tensor<i1>
        } do {
          %b = stablehlo.select %p, %a, %a : tensor<i1>, «tensor<2xi8>|tensor<3xcomplex<f32>>»
          stablehlo.return %b : «tensor<2xi8>|tensor<3xcomplex<f32>>»
        }
        %t = stablehlo.tuple %w : tuple<«tensor<2xi8>|tensor<3xcomplex<f32>>»>
        return %t : «tuple<tensor<2xi8>>|tuple<tensor<3xcomplex<f32>>>»
      }`,
    "a trail that ends at a sum of two shapes": `
      func.func @main(%x: tensor<4xi8>) -> tensor<4xi8> {
        %s = stablehlo.slice %x [0:3] : (tensor<4xi8>) -> «tensor<4xi8>|tensor<3xi8>»
        %y = stablehlo.add %s, %x : tensor<4xi8>
        return %y : tensor<4xi8>
      }`,
    "a mismatch that no types mend": `
      func.func @main(%x: tensor<4xi8>, %y: tensor<3xi8>) -> tensor<4xi8> {
        %z = stablehlo.add %x, %y : tensor<4xi8>
        return %z : tensor<4xi8>
      }`,
    "an exercise, whose check keeps its type": lessonFile("03-reduce/exercise.mlir")
        .replace("dimensions = [0]", "dimensions = [1]")
        .replace("-> tensor<3xi32>", "-> «tensor<3xi32>|tensor<2xi32>»"),
    HLO: `HloModule m
      ENTRY %e (x: f32[2,3]) -> «(f32[2,3], s32[1])|(f32[3,2], s32[3,2])» {
        %x = f32[2,3]{1,0} parameter(0)
        %t = «f32[2,3]|f32[3,2]»{0,1} transpose(f32[2,3]{1,0} %x), dimensions={1,0}
        %n = «f32[6]{0}|f32[3,2]» negate(«f32[2,3]|f32[3,2]»{0,1} %t)
        %k = («f32[1]|f32[3,2]», «s32[1]|s32[3,2]») topk(%n), k=2
        %i = «s32[1]|s32[3,2]» get-tuple-element(%k), index=1
        ROOT %r = («f32[2,3]|f32[3,2]», «s32[1]|s32[3,2]») tuple(%n, «s32[1]|s32[3,2]» %i)
      }`,
};
for (const [name, text] of Object.entries(staleTypes)) {
    test(`inferred types for ${name}`, async () => {
        const [stale, inferred] = ["$1", "$2"].map((part) => text.replace(/«(.*?)\|(.*?)»/g, part));
        assert.equal(await retyped(stale), inferred);
    });
}
