// Times MLPerf Tiny's MobileNet in int8, with seeded random weights, in libhlo and in onnxruntime-web's WASM backend.
// Usage: node bench/mobilenet.js [SECONDS]. It exits with 1 if libhlo is slower than the peer with either s8 or u8.
import process from "node:process";
import * as ort from "onnxruntime-web";
import { load } from "../src/index.js";
import * as onnx from "./onnx.js";
import { shortestTimes } from "./timing.js";

const side = 96;
const colours = 3;
const classes = 2;

let state = 1;
/** A seeded integer from -most to most. @type {(most: number) => number} */
function random(most) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return ((state >>> 8) % (2 * most + 1)) - most;
}

/**
 * A convolution, with weights as [outputs, inputs of a group, height, width]. The last one comes after a mean over the
 * image, and has no ReLU.
 * @typedef {{size: number, stride: number, groups: number, dims: number[], side: number, weights: Int8Array,
 *     biases: Int32Array, scales: Float32Array}} Layer
 * @type {(inputs: number, outputs: number, size: number, stride: number, groups: number, side: number) => Layer}
 */
function layerOf(inputs, outputs, size, stride, groups, side) {
    const terms = (size * size * inputs) / groups;
    // This keeps the activations below 127, where libhlo's form clamps them and the peer's does not.
    const scale = 1.2 / Math.sqrt(terms) / 73;
    const weights = Int8Array.from({ length: terms * outputs }, () => random(127));
    const biases = Int32Array.from({ length: outputs }, () => random(Math.round(12 / scale)));
    const scales = Float32Array.from({ length: outputs }, () => scale * (1 + random(20) / 100));
    return { size, stride, groups, dims: [outputs, inputs / groups, size, size], side, weights, biases, scales };
}

const layers = [layerOf(colours, 8, 3, 2, 1, side / 2)];
for (const outputs of [16, 32, 32, 64, 64, 128, 128, 128, 128, 128, 128, 256, 256]) {
    const last = layers[layers.length - 1];
    const inputs = last.dims[0];
    const stride = outputs > Math.max(inputs, 16) ? 2 : 1;
    layers.push(layerOf(inputs, inputs, 3, stride, inputs, last.side / stride));
    layers.push(layerOf(inputs, outputs, 1, 1, 1, last.side / stride));
}
const features = layers[layers.length - 1];
layers.push(layerOf(features.dims[0], classes, 1, 1, 1, 1));

/** The padding before and after each side. @type {(layer: Layer) => number[]} */
const paddingOf = ({ size, stride }) => (size === 1 ? [0, 0] : [2 - stride, 1]);

/** @type {(name: string, floats: string, shape: string, least: number) => string} */
const roundToBytes = (name, floats, shape, least) => `
  ${name}.rounded = f32${shape} round-nearest-even(${floats})
  ${name}.least = f32[] constant(${least})
  ${name}.clamped = f32${shape} clamp(${name}.least, ${name}.rounded, most)
  ${name} = s8${shape} convert(${name}.clamped)`;

/** @type {(x: string) => string} */
function hloMean(x) {
    const channels = features.dims[0];
    return `
  wide = s32[1,${features.side},${features.side},${channels}] convert(${x})
  zero = s32[] constant(0)
  total = s32[1,${channels}] reduce(wide, zero), dimensions={1,2}, to_apply=add
  floats = f32[1,${channels}] convert(total)
  count = f32[] constant(${features.side ** 2})
  counts = f32[1,${channels}] broadcast(count), dimensions={}
  means = f32[1,${channels}] divide(floats, counts) ${roundToBytes("mean", "means", `[1,${channels}]`, -128)}
  pooled = s8[1,1,1,${channels}] reshape(mean)`;
}

/** @type {(layer: Layer, index: number) => string} */
function hloLayer(layer, index) {
    const { size, stride, dims } = layer;
    const [y, shape, pad] = [`x${index + 1}`, `[1,${layer.side},${layer.side},${dims[0]}]`, paddingOf(layer).join("_")];
    const isLast = index === layers.length - 1;
    return `${isLast ? hloMean(`x${index}`) : ""}
  ${y}.flat = s8[${layer.weights.length}] constant({${layer.weights}})
  ${y}.weights = s8[${dims}] reshape(${y}.flat)
  ${y}.sums = s32${shape} convolution(${isLast ? "pooled" : `x${index}`}, ${y}.weights), dim_labels=b01f_oi01->b01f,
    window={size=${size}x${size} stride=${stride}x${stride} pad=${pad}x${pad}}, feature_group_count=${layer.groups}
  ${y}.bias = s32[${dims[0]}] constant({${layer.biases}})
  ${y}.biases = s32${shape} broadcast(${y}.bias), dimensions={3}
  ${y}.biased = s32${shape} add(${y}.sums, ${y}.biases)
  ${y}.floats = f32${shape} convert(${y}.biased)
  ${y}.scale = f32[${dims[0]}] constant({${layer.scales}})
  ${y}.scales = f32${shape} broadcast(${y}.scale), dimensions={3}
  ${y}.scaled = f32${shape} multiply(${y}.floats, ${y}.scales) ${roundToBytes(y, `${y}.scaled`, shape, isLast ? -128 : 0)}`;
}

const hloModule = `HloModule mobilenet
add { a = s32[] parameter(0)  b = s32[] parameter(1)  ROOT sum = s32[] add(a, b) }
ENTRY main {
  x0 = s8[1,${side},${side},${colours}] parameter(0)
  most = f32[] constant(127) ${layers.map(hloLayer).join("")}
}`;

/** A ReLU is a zero point at the type's least value. @type {(layer: Layer, index: number) => number[][]} */
function onnxLayer(layer, index) {
    const [y, isLast] = [`x${index + 1}`, index === layers.length - 1];
    const [low, high] = paddingOf(layer);
    const from = [isLast ? "pooled" : `x${index}`, "one", index === 0 ? "middle" : "least"];
    const operands = [...from, `${y}.weights`, `${y}.scales`, "none", "one", isLast ? "middle" : "least", `${y}.biases`];
    const mean = [
        onnx.node("DequantizeLinear", [`x${index}`, "one", "least"], "floats"),
        onnx.node("GlobalAveragePool", ["floats"], "means"),
        onnx.node("QuantizeLinear", ["means", "one", "least"], "pooled"),
    ];
    const attributes = { group: layer.groups, strides: [layer.stride, layer.stride], pads: [low, low, high, high] };
    return [
        ...(isLast ? mean : []),
        onnx.constant(`${y}.weights`, onnx.types.s8, layer.dims, layer.weights),
        onnx.constant(`${y}.scales`, onnx.types.f32, [layer.dims[0]], layer.scales),
        onnx.constant(`${y}.biases`, onnx.types.s32, [layer.dims[0]], layer.biases),
        onnx.node("QLinearConv", operands, y, attributes),
    ];
}

/**
 * The peer takes its channels last too, and then keeps them so.
 * @type {(type: number, middle: number, image: ort.Tensor) => Promise<() => Promise<number[]>>}
 */
async function peerRunner(type, middle, image) {
    const result = `x${layers.length}`;
    const model = onnx.model([
        onnx.node("Transpose", ["image"], "x0", { perm: [0, 3, 1, 2] }),
        ...layers.flatMap(onnxLayer),
        onnx.constant("one", onnx.types.f32, [], Float32Array.of(1)),
        onnx.constant("none", onnx.types.s8, [], Int8Array.of(0)),
        onnx.constant("middle", type, [], Uint8Array.of(middle)),
        onnx.constant("least", type, [], Uint8Array.of(middle - 128)),
        onnx.input("image", type, [...image.dims]),
        onnx.output(result, type, [1, classes, 1, 1]),
    ]);
    const session = await ort.InferenceSession.create(model, { executionProviders: ["wasm"] });
    return async () => {
        const logits = /** @type {Int8Array | Uint8Array} */ ((await session.run({ image }))[result].data);
        return Array.from(logits, (logit) => logit - middle);
    };
}

ort.env.wasm.numThreads = 1;
const dims = [1, side, side, colours];
const image = Int8Array.from({ length: side * side * colours }, () => random(20));
const shifted = Uint8Array.from(image, (pixel) => pixel + 128);
const model = await load(hloModule, { kernels: "tile" });
const runners = [
    async () => Array.from(model.run(image)[0].data, Number),
    await peerRunner(onnx.types.s8, 0, new ort.Tensor("int8", image, dims)),
    await peerRunner(onnx.types.u8, 128, new ort.Tensor("uint8", shifted, dims)),
];
const logits = [await runners[0](), await runners[1](), await runners[2]()];
if (logits.some((theirs) => theirs.some((logit, i) => Math.abs(logit - logits[0][i]) > 1))) {
    throw new Error(`the logits differ: ${logits.join("; ")}`);
}

const [ours, ...theirs] = await shortestTimes(runners, Number(process.argv[2] ?? 5));
const ratio = Math.min(...theirs) / ours;
const [inLibhlo, withS8, withU8] = [ours, ...theirs].map((seconds) => (1000 * seconds).toFixed(3));
console.log(`Node ${process.version}, onnxruntime-web ${ort.env.versions.web}; logits ${logits[0]}`);
console.log(`libhlo ${inLibhlo} ms; ort ${withS8} ms with s8 and ${withU8} ms with u8; ratio ${ratio.toFixed(2)}`);
process.exitCode = ratio >= 1 ? 0 : 1;
