// Uses the built site as a student would, in each browser. The site is served from a sub-path.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before, beforeEach, describe } from "node:test";
import { browserNames, launchBrowser } from "../../../tools/npm/test/browsers.js";
import { serve } from "../scripts/server.js";

/** @typedef {import("puppeteer-core").KeyInput} Key */

const PATIENCE_MS = 15_000;
const DESKTOP = { width: 1366, height: 768 };

/** @param {string} path */
export const lessonFile = (path) => readFileSync(new URL(`../../lessons/${path}`, import.meta.url), "utf8").trimEnd();

export class Student {
    url = "";
    page = /** @type {import("puppeteer-core").Page} */ ({});

    /**
     * Waits for an element that is shown and has the text.
     * @param {string} selector
     * @param {string | RegExp} [text]
     */
    async sees(selector, text = "") {
        const pattern = typeof text === "string" ? text.replace(/[^\w ]/g, "\\$&") : text.source;
        /** @type {(selector: string, pattern: string) => Element | undefined} */
        const find = (selector, pattern) =>
            [...document.querySelectorAll(selector)].find(
                (element) => element.checkVisibility() && new RegExp(pattern).test(element.textContent ?? ""),
            );
        try {
            const found = await this.page.waitForFunction(
                find,
                { polling: 20, timeout: PATIENCE_MS },
                selector,
                pattern,
            );
            return /** @type {import("puppeteer-core").ElementHandle} */ (found);
        } catch (cause) {
            throw new Error(`No ${selector} has ${text}: ${JSON.stringify(await this.texts(selector))}`, { cause });
        }
    }

    /** @param {string} selector */
    texts(selector) {
        return this.page.$$eval(selector, (elements) => elements.map((element) => element.textContent));
    }

    async program() {
        return (await this.texts(".cm-line")).join("\n");
    }

    inputs() {
        return this.page.$eval("textarea", (field) => field.value);
    }

    /** Waits until the run has ended, and gives what the page says of it. */
    async outcome() {
        await this.sees('#status:not([data-mood="busy"])');
        return (await this.texts("#status")).join();
    }

    /** @param {string} label Of a button, or its aria-label. */
    async press(label) {
        const named = await this.page.$(`button[aria-label="${label}"]`);
        await (named ?? (await this.sees("button", new RegExp(`^${label.replace(/[()]/g, "\\$&")}$`)))).click();
    }

    /** @param {Key[]} keys All but the last are held down. */
    async chord(...keys) {
        for (const key of keys) {
            await this.page.keyboard.down(key);
        }
        for (const key of keys.reverse()) {
            await this.page.keyboard.up(key);
        }
    }

    /** @param {string} text Replaces the program. */
    async paste(text) {
        await this.page.focus(".cm-content");
        await this.chord("Control", "a");
        await this.page.$eval(
            ".cm-content",
            (content, text) => {
                // Firefox ignores the data of a ClipboardEvent that a script makes.
                const event = new Event("paste", { bubbles: true, cancelable: true });
                content.dispatchEvent(Object.assign(event, { clipboardData: { getData: () => text } }));
            },
            text,
        );
    }

    /** @param {string} text */
    async fillInputs(text) {
        await this.page.$eval(
            "textarea",
            (field, text) => {
                field.value = text;
                field.dispatchEvent(new Event("input"));
            },
            text,
        );
    }

    /**
     * Starts a run.
     * @param {string} program
     * @param {string} [inputs]
     */
    async enter(program, inputs = "") {
        await this.fillInputs(inputs);
        await this.paste(program);
        await this.chord("Control", "Enter");
    }

    /**
     * @param {string} program
     * @param {string} [inputs]
     */
    async run(program, inputs) {
        await this.enter(program, inputs);
        return this.outcome();
    }

    /** @param {string} id A lesson's or an op's. */
    async openTopic(id) {
        await this.page.select(/^\d/.test(id) ? "#lessons" : "#ops", id);
        return this.outcome();
    }

    /** @param {string} name */
    async openFile(name) {
        await this.press(name);
        return this.outcome();
    }

    /** @param {string} url Is loaded anew, even if it differs from the last only after the #. */
    async goTo(url) {
        await this.page.goto("about:blank");
        await this.page.goto(url);
        return this.outcome();
    }

    async reload() {
        await this.page.reload();
        return this.outcome();
    }

    /** @param {string} file The one that going back leads to. */
    async goBack(file) {
        await this.page.evaluate(() => history.back());
        await this.sees('#files [aria-pressed="true"]', file);
        return this.outcome();
    }

    async copyLink() {
        // What is copied is recorded here, as a headless browser may have no clipboard.
        await this.page.evaluate(() => {
            navigator.clipboard.writeText = async (text) => void (document.body.dataset.copied = text);
            delete document.body.dataset.copied;
        });
        await this.press("Copy link");
        await this.sees("body[data-copied]");
        return this.page.evaluate(() => document.body.dataset.copied ?? "");
    }

    /** Leaves the site, as someone who has never been there. */
    async forget() {
        // The storage is that of the site's origin. Firefox may deny it to an error page, or to one that has not loaded.
        await this.page.goto(`${this.url}licenses.txt`);
        await this.page.waitForFunction(() => location.href.endsWith(".txt") && document.readyState === "complete", {
            polling: 20,
        });
        await this.page.evaluate(() => localStorage.clear());
    }
}

/**
 * Each test starts at the first lesson, without drafts.
 * @param {(student: Student) => void} defineTests
 */
export function inEachBrowser(defineTests) {
    for (const name of browserNames) {
        describe(`in ${name}`, () => {
            const student = new Student();
            /** @type {string[]} */
            const mishaps = [];
            /** @type {(() => unknown)[]} */
            const closers = [];
            before(async () => {
                const { server, url } = await serve(0, "/some/where/");
                closers.push(() => server.close());
                const browser = await launchBrowser(name);
                closers.unshift(() => browser.close());
                Object.assign(student, { url, page: await browser.newPage() });
                student.page.on("pageerror", (error) => mishaps.push(String(error)));
                student.page.on("request", (request) => {
                    if (request.url().startsWith("http") && !request.url().startsWith(new URL(url).origin)) {
                        mishaps.push(`fetched ${request.url()}`);
                    }
                });
            });
            beforeEach(async () => {
                await student.forget();
                await student.page.setViewport(DESKTOP);
                await student.page.goto(student.url);
                await student.outcome();
            });
            afterEach(() => assert.deepEqual(mishaps.splice(0), []));
            after(async () => {
                for (const close of closers) {
                    await close();
                }
            });
            defineTests(student);
        });
    }
}
