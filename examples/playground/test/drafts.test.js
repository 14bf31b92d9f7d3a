// No edit may be lost but by Reset.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inEachBrowser, lessonFile, Student } from "./student.js";

const exercise = lessonFile("01-shapes/exercise.mlir");
const answer = lessonFile("01-shapes/solution.mlir");

inEachBrowser((student) => {
    async function solve() {
        await student.openFile("exercise.mlir");
        assert.match(await student.run(answer), /Solved!/);
    }

    test("an answer outlasts another file and a reload", async () => {
        await solve();
        await student.openFile("module.mlir");
        await student.reload();
        await student.openFile("exercise.mlir");
        assert.equal(await student.program(), answer);
    });

    test("an answer outlasts looking up an op and a reload", async () => {
        await solve();
        await student.openTopic("stablehlo.gather");
        await student.reload();
        await student.openTopic("01-shapes");
        await student.openFile("exercise.mlir");
        assert.equal(await student.program(), answer);
    });

    test("a program and its inputs outlast a reload right after a keystroke", async () => {
        await student.fillInputs("[[6,5,4],[3,2,1]]");
        await student.page.focus(".cm-content");
        await student.page.keyboard.type(" ");
        await student.reload();
        assert.equal(await student.program(), ` ${lessonFile("01-shapes/module.mlir")}`);
        assert.equal(await student.inputs(), "[[6,5,4],[3,2,1]]");
    });

    test("Back shows a file's newest text", async () => {
        await student.openFile("exercise.mlir");
        await student.run(`// A first try\n${exercise}`);
        await student.openFile("module.mlir");
        await solve();
        await student.goBack("module.mlir");
        await student.goBack("exercise.mlir");
        assert.equal(await student.program(), answer);
    });

    test("a link opens beside the student's answer, and keeps edits of its own", async () => {
        await student.openFile("exercise.mlir");
        await student.run(`// A friend's\n${exercise}`);
        const link = await student.copyLink();
        await student.run(answer);
        await student.goTo(link);
        assert.equal(await student.program(), `// A friend's\n${exercise}`);
        await student.run(`// Mine now\n${exercise}`);

        await student.openFile("exercise.mlir");
        assert.equal(await student.program(), answer);
        await student.goTo(student.url);
        await student.openFile("exercise.mlir (link)");
        assert.equal(await student.program(), `// Mine now\n${exercise}`);
    });

    test("two tabs of the browser keep each other's edits", async (t) => {
        const other = Object.assign(new Student(), { page: await student.page.browser().newPage() });
        t.after(() => other.page.close());
        await other.goTo(student.url);
        await other.run(`// From the other tab\n${lessonFile("01-shapes/module.mlir")}`);
        await student.page.bringToFront();
        await student.sees(".cm-line", "From the other tab");
    });

    test("Reset drops the edits of one file, and can be undone", async () => {
        await solve();
        await student.openFile("module.mlir");
        await student.fillInputs("[[1,2],[3,4]]");
        await student.sees("#status", "Input 1: this is s32[2,2], but the parameter is s32[2,3]");
        await student.press("Reset");
        assert.match(await student.outcome(), /Finished/);
        await student.press("Undo reset");
        assert.equal(await student.inputs(), "[[1,2],[3,4]]");

        await student.press("Reset");
        await student.reload();
        assert.equal(await student.inputs(), lessonFile("01-shapes/inputs.txt"));
        assert.deepEqual(await student.texts("#files .edited"), ["exercise.mlir"]);
    });

    test("Undo still works after a look at another file", async () => {
        await solve();
        await student.openFile("solution.mlir");
        await student.openFile("exercise.mlir");
        await student.page.focus(".cm-content");
        await student.chord("Control", "z");
        assert.equal(await student.program(), exercise);
    });

    test("a full storage is reported, and the edits stay", async () => {
        await student.page.evaluate(() => {
            for (let size = 1 << 22, i = 0; size > 0; i++) {
                try {
                    localStorage.setItem(`${i}`, "x".repeat(size));
                } catch {
                    size >>= 1;
                }
            }
        });
        await solve();
        await student.sees("[role=alert]", "will not store your edits");
        await student.openFile("module.mlir");
        await student.openFile("exercise.mlir");
        assert.equal(await student.program(), answer);
        const leave = () => dispatchEvent(new Event("beforeunload", { cancelable: true }));
        assert.equal(await student.page.evaluate(leave), false);
        await student.press("Reset");
        assert.equal(await student.page.evaluate(leave), true);
    });

    test("a link holds the program and its inputs", async () => {
        const program = "// π\nHloModule m\nENTRY e {\n  x = s32[] parameter(0)\n  ROOT y = s32[] negate(x)\n}";
        await student.run(program, "42");
        const link = await student.copyLink();
        await student.forget();
        await student.goTo(link);
        await student.sees(".results td", "-42");
        assert.equal(await student.program(), program);
        await student.goTo(link.slice(0, -9));
        await student.sees("#status", "The link is damaged");
    });
});
