// Writes the ONNX models that the benchmarks give to onnxruntime-web. The numbers are those of onnx.proto's fields.

export const types = { f32: 1, u8: 2, s8: 3, s32: 6 };
const attributeOfIntegers = 7;
const attributeOfOneInteger = 2;

/** @type {(value: number) => number[]} */
const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);
/** @type {(field: number, value: number) => number[]} */
const integer = (field, value) => [...varint(field << 3), ...varint(value)];
/** @type {(field: number, ...parts: number[][]) => number[]} */
const message = (field, ...parts) => [(field << 3) | 2, ...varint(parts.flat().length), ...parts.flat()];
/** @type {(field: number, value: string) => number[]} */
const text = (field, value) => message(field, [...new TextEncoder().encode(value)]);

/** @type {(field: number) => (name: string, type: number, dims: number[]) => number[]} */
const port = (field) => (name, type, dims) => {
    const shape = message(2, ...dims.map((size) => message(1, integer(1, size))));
    return message(field, text(1, name), message(2, message(1, integer(1, type), shape)));
};
export const input = port(11);
export const output = port(12);

/** @type {(name: string, type: number, dims: number[], elements: ArrayBufferView) => number[]} */
export function constant(name, type, dims, elements) {
    const bytes = [...new Uint8Array(elements.buffer)];
    return message(5, ...dims.map((size) => integer(1, size)), integer(2, type), text(8, name), message(9, bytes));
}

/** @type {(name: string, value: number | number[]) => number[]} */
function attribute(name, value) {
    if (Array.isArray(value)) {
        return message(5, text(1, name), ...value.map((item) => integer(8, item)), integer(20, attributeOfIntegers));
    }
    return message(5, text(1, name), integer(3, value), integer(20, attributeOfOneInteger));
}

/** @type {(op: string, inputs: string[], result: string, attributes?: Record<string, number | number[]>) => number[]} */
export function node(op, inputs, result, attributes = {}) {
    const given = Object.entries(attributes).map(([name, value]) => attribute(name, value));
    return message(1, ...inputs.map((name) => text(1, name)), text(2, result), text(4, op), ...given);
}

/** @type {(graph: number[][]) => Uint8Array} */
export function model(graph) {
    const [irVersion, opset] = [integer(1, 8), message(8, integer(2, 13))];
    return Uint8Array.from([irVersion, message(7, text(2, "bench"), ...graph), opset].flat());
}
