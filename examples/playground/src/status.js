// Says how a run ended.
import { byId } from "./dom.js";
import { counted } from "./names.js";

/**
 * @param {"busy" | "good" | "bad" | "plain"} mood
 * @param {string} text
 */
export function showStatus(mood, text) {
    byId("status").dataset.mood = mood;
    byId("status").textContent = text;
    delete byId("status").dataset.progress;
}

/**
 * The style sheet shows it, so that a screen reader is not told of every step.
 * @param {number} steps
 */
export function showProgress(steps) {
    byId("status").dataset.progress = `${counted(steps, "step")} traced`;
}

/** @param {import("./session.js").Outcome} outcome */
export function showOutcome({ end, problem, exercise, steps, checks, filled, isFull }) {
    byId("inputs").setAttribute("aria-invalid", String(end === "bad-input"));
    if (exercise) {
        const fault = exercise.departure ?? problem?.message;
        showStatus(fault ? "bad" : "good", fault ? `Not yet. ${fault}` : "Solved! The check passed.");
        return;
    }
    if (problem) {
        showStatus("bad", `${problem.line ? `Line ${problem.line}: ` : ""}${problem.message}`);
        return;
    }
    const hasPassed = end === "done" && checks > 0;
    const ending = end === "done" ? "Finished" : "Stopped";
    const sentences = [
        isFull ? `${ending}. Only the first steps were kept.` : `${ending} after ${counted(steps, "step")}.`,
        hasPassed && `${counted(checks, "check")} passed.`,
        filled > 0 && `${counted(filled, "missing input")} got 1, 2, 3, …`,
    ];
    showStatus(hasPassed ? "good" : "plain", sentences.filter(Boolean).join(" "));
}
