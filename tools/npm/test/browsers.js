// Starts the headless browsers that the tests use. Each is found on the PATH, or named by $CHROMIUM or $FIREFOX.
// $BROWSERS, such as "firefox", picks some of them.
import { execFileSync } from "node:child_process";
import process from "node:process";
import { launch } from "puppeteer-core";

/** @param {string} command */
const onPath = (command) => execFileSync("which", [command], { encoding: "utf8" }).trim();

/** @type {Record<string, () => Promise<import("puppeteer-core").Browser>>} */
const launchers = {
    chromium() {
        // Chromium refuses to start as root with its sandbox on.
        const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
        const args = ["--disable-gpu", "--disable-quic", "--disable-component-update", ...sandbox];
        return launch({ browser: "chrome", executablePath: process.env.CHROMIUM ?? onPath("chromium"), args });
    },
    firefox() {
        return launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox-esr") });
    },
};

export const browserNames = process.env.BROWSERS?.split(",") ?? Object.keys(launchers);

/** @param {string} name */
export const launchBrowser = (name) => launchers[name]();
