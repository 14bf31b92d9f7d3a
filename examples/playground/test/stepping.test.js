// Looking at a run, and at the page around it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inEachBrowser, lessonFile } from "./student.js";

/** Element [i, j] of %x is 70 i + j + 1. */
const large = `func.func @main(%x: tensor<50x70xi32>) -> tensor<70x50xi32> {
  %y = stablehlo.transpose %x, dims = [1, 0] : (tensor<50x70xi32>) -> tensor<70x50xi32>
  return %y : tensor<70x50xi32>
}`;

inEachBrowser((student) => {
    /** @type {(selector: string, index: number) => Promise<import("puppeteer-core").ElementHandle>} */
    const nth = async (selector, index) => (await student.page.$$(selector))[index];

    test("a result's element lights up its sources, which lead further back", async () => {
        await student.openTopic("02-dot");
        await (await nth(".results td", 2)).hover();
        await student.sees("#origin", "[1, 0] = 456");
        assert.deepEqual(await student.texts("td.source"), ["4", "5", "6", "100", "10", "1"]);

        await (await nth(".results td", 0)).press("ArrowRight");
        await student.sees("#origin", "[0, 1] = 6");
        assert.deepEqual(await student.texts("td.source"), ["1", "2", "3", "1", "1", "1"]);
        await (await nth(".operands td", 4)).press("Enter");
        await student.sees("#op", "parameter");
        await student.sees("td.asked", "5");
    });

    test("a click pins an element, while the pointer crosses others", async () => {
        await student.openTopic("02-dot");
        await (await nth(".results td", 3)).click();
        await student.sees("#origin", "[1, 1] = 15");
        await (await nth(".results td", 2)).hover();
        // Nothing should happen, so there is nothing to wait for but time.
        await student.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 300)));
        assert.deepEqual(await student.texts("td.asked"), ["15"]);
        assert.deepEqual(await student.texts("td.source"), ["4", "5", "6", "1", "1", "1"]);

        await student.page.keyboard.press("ArrowUp");
        await student.sees("td.pinned", /^6$/);
        await student.page.keyboard.press("Escape");
        await (await nth(".results td", 0)).hover();
        await student.sees("#origin", "[0, 0] = 123");
    });

    test("in a narrow window, a click on an operand's element lands on that element", async () => {
        await student.page.setViewport({ width: 500, height: 800 });
        await student.openTopic("05-gather-scatter");
        const cell = await student.sees(".operands td", /^11$/);
        await cell.click();
        await student.sees("#op", "parameter");
        // No hand is still after a click.
        await (await nth(".results td", 1)).hover();
        await student.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 300)));
        await student.sees("#origin", "%table[1, 1] = 11");
    });

    test("a parameter and a constant say where they come from", async () => {
        await student.openTopic("03-reduce");
        await student.press("First");
        await student.sees("#op", "parameter");
        await (await nth(".results td", 1)).hover();
        await student.sees("#origin", "%x[0, 1] = 9 comes straight from the inputs.");
        await student.press("Next");
        await student.sees("#op", "constant");
        await (await nth(".results td", 0)).hover();
        await student.sees("#origin", "%zero = 0 is written in the program.");
    });

    test("the keyboard reaches the elements past the 32nd", async () => {
        await student.run(large);
        await student.page.click(".node:has(+ .node):not(.port)");
        await student.sees("#op", "transpose");
        await student.page.focus(".results td");
        for (let i = 0; i < 33; i++) {
            await student.page.keyboard.press("ArrowRight");
        }
        await student.sees("#origin", "%y[0, 33] = 2311");
        await student.page.keyboard.press("PageDown");
        await student.sees("#origin", "%y[32, 33] = 2343");
    });

    test("buttons and an index reach them too, and a pin brings its sources into view", async () => {
        await student.run(large);
        await student.page.click(".node:has(+ .node):not(.port)");
        await student.sees("#op", "transpose");
        await student.press("Later columns");
        await student.sees(".operands td", /^33$/);
        await student.page.type(".results .pager input", "69, 49\n");
        await student.sees("#origin", "%y[69, 49] = 3500");
        await student.page.keyboard.press("Enter");
        await (await student.sees("td.source", "3500")).click();
        await student.sees("#origin", "%x[49, 69] = 3500");
    });

    test("a large result is in view beside its operand", async () => {
        await student.run(large);
        await student.page.click(".node:has(+ .node):not(.port)");
        await student.sees("#op", "transpose");
        assert.ok(await (await nth(".results td", 0)).isIntersectingViewport());
    });

    test("the graph has an op's operands from left to right", async () => {
        await student.openTopic("stablehlo.scatter");
        const lefts = await student.page.$$eval(".node", (all) => all.map((node) => node.getBoundingClientRect().x));
        assert.ok(lefts[0] < lefts[1] && lefts[1] < lefts[2], `${lefts}`);
    });

    test("the operands past the 16th can be shown", async () => {
        const [names, types] = [Array(20).fill("%x"), Array(20).fill("tensor<1xi8>")];
        await student.run(`func.func @main(%x: tensor<1xi8>) -> tensor<20xi8> {
          %y = stablehlo.concatenate ${names}, dim = 0 : (${types}) -> tensor<20xi8>
          return %y : tensor<20xi8>
        }`);
        await student.page.click(".node:not(.port)");
        await student.press("Show all 21 values");
        await student.sees(".operands figure:nth-child(20)");
    });

    test("an endless loop can be stopped, and stepped through", async () => {
        await student.openTopic("06-control-flow");
        await student.fillInputs("0");
        await student.press("Run");
        await student.sees('#status[data-progress*=","]');
        await student.press("Stop");
        await student.sees("#status", "Stopped");
        for (const count of [/^1$/, /^2$/]) {
            await (await student.sees(".node", "%more")).click();
            await student.sees(".results td", count);
        }
    });

    test("a run that outgrows its trace still gives its result", async () => {
        const counting = lessonFile("06-control-flow/module.mlir").replace("NE, %n, %one", "NE, %steps, %start");
        assert.equal(await student.run(counting, "10000"), "Finished. Only the first steps were kept.");
        await student.press("Last");
        await student.sees("#op", "return");
        assert.deepEqual(await student.texts(".results td"), ["10000"]);
    });

    test("one long instruction can be stopped, and the steps before it remain", async () => {
        const square = "tensor<4000x4000xi8>";
        await student.enter(`func.func @main(%x: tensor<i8>) -> ${square} {
          %a = stablehlo.broadcast_in_dim %x, dims = [] : (tensor<i8>) -> ${square}
          %b = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (${square}, ${square}) -> ${square}
          return %b : ${square}
        }`);
        await student.sees('#status[data-progress^="2 steps"]');
        await student.page.keyboard.press("Escape");
        await student.sees("#status", "Stopped after 2 steps");
        await student.press("First");
        await student.sees(".results figcaption", "%x");
    });

    test("ten lessons run, and their exercises check themselves", async () => {
        const ids = await student.page.$$eval("#lessons option:enabled", (all) =>
            all.map((o) => o.getAttribute("value")),
        );
        assert.equal(ids.length, 10);
        for (const [i, id] of ids.entries()) {
            assert.match(await student.openTopic(id ?? ""), /^Finished/);
            await student.sees("#page h1", new RegExp(`^${i + 1}\\. `));
            const [, ...others] = await student.texts("#files button");
            assert.equal(others.length, i < 9 ? 2 : 0);
            for (const name of others) {
                assert.match(await student.openFile(name), name.startsWith("exercise") ? /^Not yet\./ : /passed\./);
                assert.doesNotMatch((await student.texts("#page")).join(), /Not yet/);
            }
        }
    });

    test("an op from the menu shows its meaning and its example", async () => {
        await student.openTopic("stablehlo.gather");
        await student.sees("#page", "slice_sizes");
        await student.sees("#op", "stablehlo.gather");
        await student.sees("#summary", "Takes one box of the operand");
    });

    test("Widen does not hide the next lesson", async () => {
        await student.press("Widen");
        await student.openTopic("02-dot");
        await student.sees("#page h1", "dot_general");
    });

    test("no lesson's text is squeezed to a word on each line", async () => {
        for (const id of ["02-dot", "04-convolution", "05-gather-scatter", "07-grad", "10-tiles"]) {
            await student.openTopic(id);
            const widths = await student.page.$$eval("#page :is(p, li, td)", (all) => all.map((e) => e.clientWidth));
            assert.ok(Math.min(...widths) > 200, `${id} has a text of ${Math.min(...widths)} pixels`);
        }
    });

    test("a narrow window does not scroll sideways, and shows where an element came from", async () => {
        const overflow = () => document.documentElement.scrollWidth - document.documentElement.clientWidth;
        await student.page.setViewport({ width: 360, height: 700 });
        await student.openTopic("05-gather-scatter");
        assert.equal(await student.page.evaluate(overflow), 0);
        await student.run(large);
        await (await student.sees(".results td")).click();
        assert.ok(await (await student.sees("#origin", "[0, 0] = 1")).isIntersectingViewport({ threshold: 0.9 }));
        assert.equal(await student.page.evaluate(overflow), 0);
    });
});
