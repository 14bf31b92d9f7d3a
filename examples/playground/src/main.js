// The playground's page. It runs the open file whenever that changes, and shows the run.
//
// A topic is a lesson or an op, and has files. A file is a program with its inputs (workspace.js). A run takes place in
// a worker (runner.js), which keeps its steps: a step is one instruction that ran, with its operands and its results.
// The page asks the worker for just the step that it shows (stepper.js).
import { byId, control, hideButton } from "./dom.js";
import { Editor } from "./editor.js";
import { GraphView } from "./graph.js";
import { Runner } from "./runner.js";
import { showOutcome, showProgress, showStatus } from "./status.js";
import { Stepper } from "./stepper.js";
import { fetchTopics, fillMenus } from "./topics.js";
import { Workspace } from "./workspace.js";

/** @typedef {import("./session.js").Outcome} Outcome */
/** @typedef {"opening" | "typing" | "request"} Cause Why a run starts. */

const TYPING_PAUSE_MS = 400;
const COPIED_NOTE_MS = 3000;
/** The ops that only supply a value. */
const SUPPLIERS = /^(parameter|stablehlo\.constant|stablehlo\.iota)$/;

const topics = await fetchTopics().catch((error) => {
    showStatus("bad", error.message);
    throw error;
});
const runner = new Runner(showProgress);
const editor = new Editor(byId("editor"), onEdit);
const workspace = new Workspace(topics, editor, onOpen);
const graph = new GraphView(byId("graph"), (step) => stepper.go(step));
const stepper = new Stepper(runner, (op) => topics.find(({ id }) => id === op)?.meaning, onStep);
/** @type {ReturnType<typeof setTimeout> | undefined} */
let typing;
/** The line of the last run's error, or 0. */
let errorLine = 0;

/** @param {import("./machine.js").Step} step */
function onStep({ index, line, check }) {
    // An exercise opens at its check, on the last lines, but the student must first read the task, on the first.
    editor.markLine(line, !(check && workspace.file.goal));
    graph.mark(index);
}

function onEdit() {
    workspace.save();
    withdrawOffers();
    clearTimeout(typing);
    typing = setTimeout(runEdits, TYPING_PAUSE_MS, "typing");
}

function onOpen() {
    // The editor starts inert, because whatever was typed before a file was open would belong to none.
    byId("program").inert = false;
    withdrawOffers();
    stepper.clear();
    graph.show();
    return run("opening");
}

/** @param {Cause} cause */
function runEdits(cause) {
    run(cause);
    workspace.updateAddress();
}

/** @param {Cause} cause */
async function run(cause) {
    const { source, file } = workspace;
    clearTimeout(typing);
    stepper.reset(0);
    showInputs();
    showRunning(true);
    showStatus("busy", "Running…");
    const outcome = await runner.run({ ...source, goal: file.goal }).finally(() => showRunning(false));
    showInputs(outcome.parameters);
    markError(outcome, cause);
    editor.markLine(0, false);
    if (outcome.steps > 0) {
        const drawing = await runner.ask("drawing");
        const index = outcome.failedStep ?? (cause === "opening" ? openingStep(drawing) : stepper.index);
        graph.show(drawing);
        stepper.reset(outcome.steps);
        await stepper.go(index);
    }
    showOutcome(outcome);
    if (outcome.end === "refused" && outcome.problem?.line) {
        await offerTypes(source.program);
    }
}

/** @param {string} program libhlo has refused it. */
async function offerTypes(program) {
    const retyped = await runner.ask("retyped", program);
    if (retyped !== program && editor.text === program) {
        offer("retype", () => edit({ ...workspace.source, program: retyped }));
    }
}

/**
 * A program without parameters, such as an exercise, leaves the room of the inputs to the editor.
 * @param {number} [parameters] How many the program has, if that is known.
 */
function showInputs(parameters) {
    const field = control("inputs");
    const isInUse = field.value !== "" || field === document.activeElement;
    if (isInUse || parameters !== undefined) {
        byId("inputs-row").hidden = !isInUse && parameters === 0;
    }
}

/** @param {boolean} isRunning */
function showRunning(isRunning) {
    if (!isRunning && document.activeElement === byId("stop")) {
        byId("run").focus();
    }
    control("stop").disabled = !isRunning;
}

/**
 * @param {Outcome} outcome
 * @param {Cause} cause
 */
function markError({ problem, end }, cause) {
    // An error that was shown before must not pull the view away from a typist at every pause. Nor must a failed check,
    // which the step's panel shows.
    const isNew = cause === "opening" || problem?.line !== errorLine;
    editor.markProblem(problem, cause === "request" || (isNew && end !== "wrong"));
    errorLine = problem?.line ?? 0;
}

/**
 * An op's example opens at that op, and any other program at its first step that computes something.
 * @param {import("./layout.js").Drawing} drawing
 */
function openingStep({ nodes }) {
    const node = nodes.find(({ op }) => op === workspace.topic.id) ?? nodes.find(({ op }) => !SUPPLIERS.test(op));
    return node?.steps[0] ?? 0;
}

/**
 * Makes an edit on the student's behalf.
 * @param {import("./session.js").Source} source
 */
function edit({ program, inputs }) {
    control("inputs").value = inputs;
    editor.replace(program);
    onEdit();
    runEdits("request");
}

/**
 * Shows a button until the text changes.
 * @param {"retype" | "undo-reset"} id
 * @param {() => void} action
 */
function offer(id, action) {
    Object.assign(byId(id), { hidden: false, onclick: action });
}

function withdrawOffers() {
    hideButton("retype", "run");
    hideButton("undo-reset", "run");
}

function reset() {
    const dropped = workspace.source;
    if (workspace.isEdited) {
        edit(workspace.original);
        offer("undo-reset", () => edit(dropped));
    }
}

async function openAddress() {
    if (!(await workspace.openAddress())) {
        showStatus("bad", "The link is damaged, perhaps cut short. This is the first lesson instead.");
    }
}

async function copyLink() {
    await workspace.updateAddress(true);
    // A page that is served without TLS has no clipboard.
    const isCopied = await navigator.clipboard?.writeText(location.href).then(
        () => true,
        () => false,
    );
    byId("copied").textContent = isCopied ? "Copied." : "The link is in the address bar.";
    setTimeout(() => byId("copied").replaceChildren(), COPIED_NOTE_MS);
}

fillMenus(topics, ({ id, files }) => workspace.visit({ topic: id, file: files[0].name }));
byId("inputs").oninput = onEdit;
byId("run").onclick = () => runEdits("request");
byId("stop").onclick = () => runner.stop();
byId("share").onclick = copyLink;
byId("widen").onclick = () => (byId("widen").ariaPressed = String(byId("widen").ariaPressed !== "true"));
byId("reset").onclick = reset;
addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        runEdits("request");
    } else if (event.key === "Escape") {
        runner.stop();
        stepper.unpin();
    }
});
addEventListener("popstate", openAddress);
addEventListener("unhandledrejection", ({ reason }) => showStatus("bad", reason?.message ?? String(reason)));
openAddress();
