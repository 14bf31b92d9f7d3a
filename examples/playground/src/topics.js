// What the menus offer. scripts/build.js makes the list, from the lessons and the op table.
import { byId, control, html } from "./dom.js";
import { renderMeaning } from "./meaning.js";
import { shortOp } from "./names.js";

/**
 * @typedef {import("./session.js").Job & {name: string}} File
 * @typedef {import("./drafts.js").Place} Place
 *
 * @typedef {object} Topic A lesson, which has a page, or an op, which has a meaning.
 * @property {string} id
 * @property {string} title
 * @property {string} [page] HTML, made from the project's own Markdown.
 * @property {string} [meaning]
 * @property {File[]} files
 */

const ABOUT_COMMANDS = "Commands are for a terminal. Here, Next steps through the same values.";

/** @returns {Promise<Topic[]>} */
export async function fetchTopics() {
    const response = await fetch(new URL("topics.json", import.meta.url));
    if (!response.ok) {
        throw new Error(`Cannot fetch ${response.url}: status ${response.status}`);
    }
    return response.json();
}

/**
 * @param {Topic[]} topics
 * @param {(topic: Topic) => void} onPick
 */
export function fillMenus(topics, onPick) {
    const offered = topics.filter(({ files }) => files.length > 0);
    const ops = offered.filter(({ meaning }) => meaning).sort((a, b) => shortOp(a.id).localeCompare(shortOp(b.id)));
    const optionFor = (/** @type {Topic} */ { id, title }) => html("option", { value: id }, shortOp(title));
    byId("lessons").append(...offered.filter(({ page }) => page).map(optionFor));
    byId("ops").append(...ops.map(optionFor));
    for (const menu of [control("lessons"), control("ops")]) {
        menu.onchange = () => offered.filter(({ id }) => id === menu.value).forEach(onPick);
    }
}

/** @param {Topic} topic */
export function showTopic(topic) {
    const page = byId("page");
    control("lessons").value = topic.page ? topic.id : "";
    control("ops").value = topic.page ? "" : topic.id;
    if (page.dataset.topic === topic.id) {
        return;
    }
    page.dataset.topic = topic.id;
    page.innerHTML = topic.page ?? "";
    if (topic.meaning) {
        const [names, ...rest] = renderMeaning(topic.meaning);
        page.append(html("h1", {}, shortOp(topic.title)), html("p", { class: "hint" }, ...names.childNodes), ...rest);
    } else {
        page.querySelector("pre:has(.language-console)")?.before(html("p", { class: "hint" }, ABOUT_COMMANDS));
        page.querySelectorAll("table").forEach(labelCells);
    }
    // The wide graph lies over the page, and the student has just asked for this one.
    byId("widen").ariaPressed = "false";
    page.scrollTop = 0;
    document.title = `${shortOp(topic.title)} · libhlo playground`;
}

/**
 * Where the page is too narrow for columns, the style sheet puts a row's cells one below another, with these labels.
 * @param {HTMLTableElement} table
 */
function labelCells(table) {
    for (const cell of table.querySelectorAll("td")) {
        cell.dataset.label = table.rows[0].cells[cell.cellIndex].textContent ?? "";
    }
}

/**
 * Shows a button for each file. Those that are there already are used again, so that one of them can keep the focus.
 * @param {{place: Place, isOpen: boolean, isEdited: boolean}[]} tabs
 * @param {(place: Place) => void} onPick
 */
export function showTabs(tabs, onPick) {
    const bar = byId("files");
    const links = tabs.filter(({ place }) => place.linked);
    [...bar.children].slice(tabs.length).forEach((button) => button.remove());
    tabs.forEach((tab, i) => {
        const button = /** @type {HTMLElement} */ (bar.children[i] ?? bar.appendChild(html("button")));
        const number = links.length > 1 ? ` ${links.indexOf(tab) + 1}` : "";
        button.textContent = tab.place.linked ? `${tab.place.file} (link${number})` : tab.place.file;
        button.ariaPressed = String(tab.isOpen);
        button.title = tab.isEdited ? "You have edited this file." : "";
        button.classList.toggle("edited", tab.isEdited);
        button.onclick = () => onPick(tab.place);
    });
}
