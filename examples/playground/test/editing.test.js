// Typing a program and its inputs, and reading what the page says of them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inEachBrowser, lessonFile } from "./student.js";

const [shapes, shapesInputs] = [lessonFile("01-shapes/module.mlir"), lessonFile("01-shapes/inputs.txt")];
const exercise = lessonFile("01-shapes/exercise.mlir");

inEachBrowser((student) => {
    test("a student edits a lesson, sees an error, steps, and checks a result", async () => {
        assert.match(await student.run(shapes.replace("add %m, %rows", "add %m, %v"), shapesInputs), /^Line 3:/);
        await student.sees('.line-error[data-message^="%v has type"]', "stablehlo.add %m, %v");

        assert.match(await student.run(shapes.replace(".add", ".multiply"), shapesInputs), /Finished after 7 steps/);
        assert.deepEqual(await student.texts(".line-error"), []);
        await student.press("Next");
        await student.sees("#op", "stablehlo.multiply");
        await student.sees(".current-line", "%sum =");
        await student.sees(".node.current", "multiply");
        assert.deepEqual(await student.texts(".results td"), ["10", "40", "90", "40", "100", "180"]);
        await student.press("Last");
        await student.sees("#op", "return");
        assert.deepEqual(await student.texts(".results figure:last-child td"), ["10", "40", "40", "100", "90", "180"]);
    });

    test("typing on a line that shows an error keeps its line break", async () => {
        const { keyboard } = student.page;
        await (await student.sees(".cm-line", "%sum =")).click();
        await keyboard.press("End");
        for (let i = 0; i < "xi32>".length; i++) {
            await keyboard.press("ArrowLeft");
        }
        await keyboard.press("Backspace");
        await keyboard.type("4");
        await student.sees(".line-error");
        await keyboard.press("Backspace");
        await keyboard.type("3");
        assert.equal(await student.program(), shapes);

        await keyboard.press("End");
        await keyboard.type("!");
        await student.sees("#status", "Line 3");
        await keyboard.type("?");
        assert.equal(await student.program(), shapes.replace("%rows : tensor<2x3xi32>", "$&!?"));
    });

    test("an error outside the view is scrolled to", async () => {
        const isInView = () => {
            const [error, view] = [".line-error", ".cm-scroller"].map((s) =>
                document.querySelector(s)?.getBoundingClientRect(),
            );
            return error && view && error.top >= view.top && error.bottom <= view.bottom;
        };
        const filler = "// Nothing here.\n".repeat(60);
        // Pasting leaves the cursor at the end, far below the error.
        await student.paste(`${shapes.replace("add %m", "add %unknown")}\n${filler}`);
        await student.sees("#status", "Line 3:");
        await student.page.waitForFunction(isInView, { timeout: 5000 });

        // An edit on the first line makes an error on a far one.
        await student.run(`func.func @main(%x\n: tensor<i8>) -> tensor<i8> {\n${filler}return %x : tensor<i8>\n}`);
        await student.chord("Control", "Home");
        await student.page.keyboard.press("End");
        await student.page.keyboard.type("y");
        await student.sees("#status", "Line 63:");
        await student.page.waitForFunction(isInView, { timeout: 5000 });
    });

    test("the inferred types are put in at one click, which Undo takes back", async () => {
        await student.openTopic("03-reduce");
        const changed = lessonFile("03-reduce/module.mlir").replace("dimensions = [1]", "dimensions = [0]");
        assert.match(await student.run(changed, "[[1,9,5],[8,2,7]]"), /result 0 is declared as s32\[2\]/);
        await student.press("Put in the inferred types");
        assert.match(await student.outcome(), /Finished/);
        await student.press("Last");
        await student.sees("#op", "return");
        assert.deepEqual(await student.texts(".results td"), ["9", "11", "12", "1", "0"]);
        await student.page.focus(".cm-content");
        await student.chord("Control", "z");
        assert.equal(await student.program(), changed);
    });

    test("a matrix may be given as NumPy prints it", async () => {
        assert.match(await student.run(shapes, "[[11 22 33]\n [14 25 36]]\n[1 2 3]"), /Finished after 7 steps\.$/);
        await student.press("Next");
        await student.sees("#op", "stablehlo.add");
        assert.deepEqual(await student.texts(".results td"), ["12", "24", "36", "15", "27", "39"]);
    });

    test("a failed exercise shows the student's result beside the expected one", async () => {
        const feedback = await student.openFile("exercise.mlir");
        assert.equal(feedback, "Not yet. %table[0, 1] is 20, but the check expects 10.");
        const [yours, expected] = ["1 20 300 1 20 300 1 20 300", "1 10 100 2 20 200 3 30 300"];
        assert.deepEqual(await student.texts("#values h3"), ["Your value", "Expected value"]);
        assert.equal((await student.texts("#values td")).join(" "), `${yours} ${expected}`);
        assert.deepEqual(await student.texts(".expected .differs"), ["10", "100", "2", "200", "3", "30"]);
        assert.doesNotMatch((await student.texts("#program, #step, #graph")).join(), /custom_call/);
    });

    test("an exercise is not solved by editing what it expects, or what it gives", async () => {
        const expected = "[[1, 10, 100], [2, 20, 200], [3, 30, 300]]";
        const mine = "[[1, 20, 300], [1, 20, 300], [1, 20, 300]]";
        await student.openFile("exercise.mlir");
        assert.match(await student.run(exercise.replace(expected, mine)), /^Not yet\. The check no longer expects/);
        const copied = exercise.replace("multiply %of_a, %of_b", `constant dense<${expected}>`);
        assert.match(await student.run(copied), /^Not yet\. The answer must be computed from %a/);
        assert.match(await student.run(exercise.replace("check.", "// check.")), /^Not yet\. .* lost its check/);
        assert.match(await student.run(exercise.replace("%a, dims = [1]", "%a, dims = [0]")), /^Solved!/);
    });

    test("an answer of the wrong shape is told what the check expects", async () => {
        await student.openTopic("04-convolution");
        await student.openFile("exercise.mlir");
        await student.run(lessonFile("04-convolution/exercise.mlir").replace("[[1, 1]]", "[[2, 1]]"));
        await student.press("Put in the inferred types");
        await student.sees("#status", "the check expects a value of type s32[1,1,4], but gets one of type s32[1,1,5]");
    });

    test("the inputs are shown only where they can matter", async () => {
        const areShown = () => student.page.$eval("#inputs", (field) => field.checkVisibility());
        await student.openFile("exercise.mlir");
        assert.equal(await areShown(), false);
        await student.run(shapes);
        assert.equal(await areShown(), true);
        assert.match(await student.run(exercise, "1"), /has 0 parameters, but it got 1 input/);
        assert.equal(await areShown(), true);
    });

    test("names stay text", async () => {
        await student.run(`func.func @"<img src=x>"(%x: tensor<i8>) -> tensor<i8> { return %x : tensor<i8> }`);
        await student.sees("#place", "in <img src=x>");
        await student.run(`func.func @main() { stablehlo.custom_call @"<img src=x>"()
          {has_side_effect = true} : () -> () return }`);
        await student.sees("#status", "<img src=x>");
        assert.deepEqual(await student.texts("img[src]"), []);
    });
});
