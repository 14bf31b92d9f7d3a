// Builds the site into dist/.
import { build } from "esbuild";
import { marked } from "marked";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { goalOf } from "../src/exercise.js";
import { Machine, Refusal } from "../src/machine.js";
import { Session } from "../src/session.js";

/** @typedef {import("../src/topics.js").Topic} Topic */

const folder = join(import.meta.dirname, "..");
const [root, dist] = [join(folder, "../.."), join(folder, "dist")];
const lessons = join(root, "examples/lessons");
const fileOrder = ["module", "exercise", "solution"];
/** The command that tests an exercise in a terminal. It always prints "Not yet.", which would read as a verdict. */
const TEST_COMMAND = /In a terminal, this command tests it:\n\n```console\n[^`]*```/;

/**
 * @param {WebAssembly.Module} module
 * @param {import("../src/session.js").Source} solution
 */
async function goalFrom(module, solution) {
    const machine = await Machine.create(module);
    const { end, problem } = await new Session(machine).run(solution, Infinity, () => {});
    if (end !== "done") {
        throw new Error(`A lesson's solution fails: ${problem?.message}`);
    }
    return goalOf(machine, solution.program);
}

/**
 * @param {WebAssembly.Module} module
 * @param {string} id
 * @returns {Promise<Topic>}
 */
async function lesson(module, id) {
    const read = (/** @type {string} */ name) => readFileSync(join(lessons, id, name), "utf8").trimEnd();
    const markdown = read("README.md").replace(TEST_COMMAND, "");
    /** @type {Topic["files"]} */
    const files = fileOrder
        .flatMap((stem) => readdirSync(join(lessons, id)).filter((name) => name.match(`^${stem}\\.(mlir|hlo)$`)))
        .map((name, i) => ({ name, program: read(name), inputs: i === 0 ? read("inputs.txt") : "" }));
    const [, exercise, solution] = files;
    if (exercise) {
        exercise.goal = await goalFrom(module, solution);
    }
    const title = markdown.split("\n")[0].replace(/^# |`/g, "");
    return { id, title, page: marked(markdown, { async: false }), files };
}

/**
 * @param {Machine} machine
 * @param {string} id
 * @returns {Topic}
 */
function op(machine, id) {
    const topic = { id, title: id, meaning: machine.meaning(id) };
    try {
        return { ...topic, files: [{ name: "example", program: machine.example(id).trimEnd(), inputs: "" }] };
    } catch (error) {
        if (!(error instanceof Refusal)) {
            throw error;
        }
        // Its example has no text, so the menu leaves it out.
        return { ...topic, files: [] };
    }
}

/**
 * The licences of libhlo and of the packages in the bundle, which ask to go with their code.
 * @param {string[]} inputs
 */
function licences(inputs) {
    const packages = new Set(inputs.flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
    const texts = [...packages].map((path) => `${path}\n\n${readFileSync(join(folder, path, "LICENSE"), "utf8")}`);
    return [`libhlo\n\n${readFileSync(join(root, "LICENSE"), "utf8")}`, ...texts].join("\n\n");
}

execFileSync(join(root, "tools/cross"), ["wasm32", "--playground"], { stdio: "inherit" });
const wasm = readFileSync(join(root, "build-wasm32/examples/playground/playground.wasm"));
const module = await WebAssembly.compile(wasm);
const machine = await Machine.create(module);
// A lesson without inputs is about libhlo's source, and cannot be done in a browser.
const ids = readdirSync(lessons).filter((id) => existsSync(join(lessons, id, "inputs.txt")));
const topics = await Promise.all(ids.sort().map((id) => lesson(module, id)));
topics.push(...machine.opNames().map((name) => op(machine, name)));

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
const { metafile } = await build({
    absWorkingDir: folder,
    entryPoints: ["src/index.html", "src/style.css", "src/main.js", "src/worker.js"],
    loader: { ".html": "copy" },
    outdir: dist,
    format: "esm",
    bundle: true,
    minify: true,
    metafile: true,
});
writeFileSync(join(dist, "playground.wasm"), wasm);
writeFileSync(join(dist, "topics.json"), JSON.stringify(topics));
writeFileSync(join(dist, "licenses.txt"), licences(Object.keys(metafile.inputs)));
