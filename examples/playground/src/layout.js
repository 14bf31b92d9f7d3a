// Makes a graph of the instructions that ran, and lays it out. An instruction that ran many times is one node.
import { Graph, layout } from "@dagrejs/dagre";
import { nameOf, shortOp, typeOf } from "./names.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {op: string, lines: string[], kind: string, steps: number[], width: number, height: number}} Node
 * @typedef {{from: number, to: number, points: Point[]}} Edge
 * @typedef {{nodes: Node[], edges: Edge[], width: number, height: number, isPartial: boolean}} Drawing
 */

const MAX_NODES = 150;
const MAX_LABEL = 26;
const ARROW_LENGTH = 7;
const CHARACTER_WIDTH = 6.7;

/** @param {string} text */
const clip = (text) => (text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL - 1)}…` : text);

/**
 * @param {import("./machine.js").Step} step
 * @returns {Node}
 */
function nodeFor({ op, results, depth }) {
    const [first] = results;
    const label = first?.name ? `${nameOf(first)} ${typeOf(first)}${results.length > 1 ? ", …" : ""}` : "";
    const lines = [shortOp(op), label].filter(Boolean).map(clip);
    const width = 16 + CHARACTER_WIDTH * Math.max(...lines.map((line) => line.length));
    const isPort = op === "parameter" || op === "return";
    const kindAtTop = isPort ? "port" : "outer";
    const kind = depth > 0 ? "inner" : kindAtTop;
    return { op, lines, kind, steps: [], x: 0, y: 0, width, height: 10 + 14 * lines.length };
}

/** @param {import("./machine.js").Machine} machine */
function gather(machine) {
    /** @type {Node[]} */
    const nodes = [];
    /** @type {Map<string, number>} */
    const byPlace = new Map();
    /** @type {Map<number, Edge>} */
    const edges = new Map();
    const nodeOfStep = new Int32Array(machine.stepCount).fill(-1);

    for (let index = 0; index < nodeOfStep.length; index++) {
        const step = machine.step(index);
        const place = `${step.line} ${step.column} ${step.op} ${step.results[0]?.name}`;
        if (!byPlace.has(place) && nodes.length < MAX_NODES) {
            byPlace.set(place, nodes.push(nodeFor(step)) - 1);
        }
        const to = byPlace.get(place);
        if (to === undefined) {
            continue;
        }
        nodeOfStep[index] = to;
        nodes[to].steps.push(index);
        for (const from of step.operands.map((operand) => nodeOfStep[operand.step])) {
            if (from >= 0 && from !== to) {
                edges.set(from * MAX_NODES + to, { from, to, points: [] });
            }
        }
    }
    return { nodes, edges: [...edges.values()], isPartial: nodeOfStep.includes(-1) };
}

/**
 * Where an edge meets a node: at its top or its bottom, since one from the side would pass behind the neighbours.
 * @param {Node} node
 * @param {Point} toward
 * @param {number} gap
 */
function anchor({ x, y, width, height }, toward, gap) {
    const shift = (Math.tanh((toward.x - x) / width) * width) / 3;
    return { x: x + shift, y: y + Math.sign(toward.y - y) * (height / 2 + gap) };
}

/**
 * @param {import("./machine.js").Machine} machine
 * @returns {Drawing}
 */
export function drawingOf(machine) {
    const { nodes, edges, isPartial } = gather(machine);
    const graph = new Graph().setGraph({ nodesep: 14, edgesep: 10, ranksep: 40, marginx: 8, marginy: 8 });
    nodes.forEach((node, id) => graph.setNode(String(id), node));
    edges.forEach((edge) => graph.setEdge(String(edge.from), String(edge.to), edge));
    layout(graph);
    for (const edge of edges) {
        const bends = edge.points.slice(1, -1);
        const end = anchor(nodes[edge.to], bends[bends.length - 1], ARROW_LENGTH);
        const tip = anchor(nodes[edge.to], bends[bends.length - 1], 0);
        edge.points = [anchor(nodes[edge.from], bends[0], 0), ...bends, end, tip];
    }
    // dagre's width leaves out the edges.
    const points = edges.flatMap((edge) => edge.points);
    const width = points.reduce((most, { x }) => Math.max(most, x + 8), graph.graph().width);
    // Where it has the choice, dagre puts the first operand on the right. The mirror image reads as the program does.
    for (const point of [...nodes, ...points]) {
        point.x = width - point.x;
    }
    return { nodes, edges, width, height: graph.graph().height, isPartial };
}
