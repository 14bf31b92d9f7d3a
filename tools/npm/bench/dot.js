// Times f32 matrix products in libhlo and in onnxruntime-web's WASM backend, on one thread, in alternating turns.
// Usage: node bench/dot.js [SECONDS FOR EACH CASE]. It exits with 1 if libhlo is slower over all.
import process from "node:process";
import * as ort from "onnxruntime-web";
import { load } from "../src/index.js";
import * as onnx from "./onnx.js";
import { shortestTimes } from "./timing.js";

/** @type {[m: number, k: number, n: number][]} */
const sizes = [
    [64, 64, 64],
    [256, 256, 256],
    [512, 512, 512],
    [1024, 1024, 1024],
    [128, 768, 3072],
    [1, 1024, 1024],
];

/** @type {(m: number, k: number, n: number) => Uint8Array} */
const onnxModel = (m, k, n) =>
    onnx.model([
        onnx.node("MatMul", ["a", "b"], "c"),
        onnx.input("a", onnx.types.f32, [m, k]),
        onnx.input("b", onnx.types.f32, [k, n]),
        onnx.output("c", onnx.types.f32, [m, n]),
    ]);

/** @type {(m: number, k: number, n: number) => string} */
const hloModule = (m, k, n) => `HloModule dot
ENTRY main {
  a = f32[${m},${k}] parameter(0)
  b = f32[${k},${n}] parameter(1)
  ROOT c = f32[${m},${n}] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}
}`;

/**
 * The shortest time of each, in seconds. Both times include copying the arguments in and the result out.
 * @type {(m: number, k: number, n: number, seconds: number) => Promise<number[]>}
 */
async function race(m, k, n, seconds) {
    // Small integers make every sum exact, so the two results must be equal.
    const [a, b] = [m * k, k * n].map((length) => Float32Array.from({ length }, (_, i) => ((i * i) % 11) - 5));
    const model = await load(hloModule(m, k, n), { kernels: "tile" });
    const session = await ort.InferenceSession.create(onnxModel(m, k, n), { executionProviders: ["wasm"] });
    const feeds = { a: new ort.Tensor(a, [m, k]), b: new ort.Tensor(b, [k, n]) };
    const runners = [async () => model.run(a, b)[0].data, async () => (await session.run(feeds)).c.data];

    const [ours, theirs] = [await runners[0](), await runners[1]()];
    if (ours.length !== theirs.length || !ours.every((value, i) => value === theirs[i])) {
        throw new Error(`the results differ for ${m} x ${k} x ${n}`);
    }
    const best = await shortestTimes(runners, seconds);
    await session.release();
    return best;
}

ort.env.wasm.numThreads = 1;
console.log(`Node ${process.version}, onnxruntime-web ${ort.env.versions.web}; GFLOP/s, from the shortest run`);
console.log("m x k x n             libhlo     ort   ratio");
let product = 1;
for (const [m, k, n] of sizes) {
    const times = await race(m, k, n, Number(process.argv[2] ?? 3));
    const [ours, theirs] = times.map((seconds) => (2e-9 * m * k * n) / seconds);
    const figures = [ours, theirs, ours / theirs].map((figure) => figure.toFixed(2).padStart(8));
    console.log(`${m} x ${k} x ${n}`.padEnd(20) + figures.join(""));
    product *= ours / theirs;
}
console.log(`geometric mean of the ratios: ${(product ** (1 / sizes.length)).toFixed(2)}`);
process.exitCode = product >= 1 ? 0 : 1;
