import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "../src/index.js";
import { pack } from "./digits.js";
import { identity } from "./modules.js";

const [a, b, c, d] = [1, 2, 3, 4].map((n) => Uint8Array.of(n));
const text = identity(
    ["params['enc']['w']", "params['dec'][0].w", "batch['data']", "x"],
    ["result['top-k']", "result['parts'][0]", "result['parts'][1].mean", "result['__proto__']"],
);

/** @param {Record<string, import("../src/index.js").Tensor>} results */
const spelled = (results) => Object.entries(results).map(([key, { data }]) => `${key} = ${data}`);

/** @type {import("../src/index.js").Inputs[]} */
const spellings = [
    { x: d, batch: { data: c }, params: { enc: { w: a }, dec: [{ w: b }] } },
    { x: { data: d, shape: [] }, data: c, "enc.w": a, "params/dec/0/w": b },
    { "params['enc']['w']": a, "params['dec'][0].w": b, "batch['data']": c, x: d },
];

test("inputs and results go by name", async () => {
    const model = await load(text);
    for (const inputs of spellings) {
        assert.deepEqual(spelled(model.run(inputs)), ["top-k = 1", "parts/0 = 2", "parts/1/mean = 3", "__proto__ = 4"]);
    }
});

test("an image keeps the names of its inputs", async () => {
    const model = await load(pack("tile", text));
    for (const inputs of spellings) {
        const elements = Object.values(model.run(inputs)).map(({ data }) => data);
        assert.deepEqual(elements, [a, b, c, d]);
    }
});

/** @type {[inputs: object, message: RegExp][]} */
const refusals = [
    [{ w: a }, /"w" fits several parameters: params\['enc'\]\['w'\], params\['dec'\]\[0\]\.w$/],
    [{ y: a }, /no parameter is named "y"; the model has params.*, x$/],
    [{ "enc/w": a, "0/w": b }, /there is no input for batch\['data'\], x$/],
    [{ "enc/w": a, enc: { w: a } }, /are both for params\['enc'\]\['w'\]/],
    [{ "enc/w": a, "0/w": b, data: c, x: [4] }, /must be of type Uint8Array \(its parameter is x\)/],
    [{ data: a, shape: [] }, /takes 4 arguments, not 1/],
];
for (const [inputs, message] of refusals) {
    test(`refuses named inputs: ${message}`, async () => {
        const model = await load(text);
        assert.throws(() => model.run(/** @type {never} */ (inputs)), { code: "invalid", message });
    });
}

test("a whole path fits before the end of another", async () => {
    const model = await load(identity(["state['x']", "x"], ["result[0]", "result[1]"]));
    assert.deepEqual(spelled(model.run({ x: a, state: { x: b } })), ["0 = 2", "1 = 1"]);
});

test("HLO's spelling of names is understood", async () => {
    const model = await load(`HloModule m ENTRY e {
      params__w__.1 = u8[] parameter(0)
      x.1 = u8[] parameter(1)
      ROOT y = u8[] subtract(x.1, params__w__.1)
    }`);
    assert.deepEqual(spelled(model.run({ x: d, params: { w: a } })), ["0 = 3"]);
});

test("a lone {data} is still a tensor, and a lone result is named result", async () => {
    const model = await load(identity(["data"], ["result"]));
    assert.deepEqual(model.run({ data: a })[0].data, a);
    assert.deepEqual(spelled(model.run({ data: { data: a } })), ["result = 1"]);
});

test("results whose keys would clash go by index", async () => {
    const model = await load(identity(["x", "y"], ["result['a/b']", "result['a']['b']"]));
    assert.deepEqual(spelled(model.run({ x: a, y: b })), ["0 = 1", "1 = 2"]);
});
