// A draft is what the student has made of a file. Each edit writes it to the browser's storage at once, so there is no
// moment at which closing the page could lose it.

/** @typedef {import("./session.js").Source} Source */

/**
 * Names a file that can be edited. A program that came in a link is a file of its own, beside the one that its author
 * started from, so that opening a link replaces nobody's work.
 * @typedef {object} Place
 * @property {string} topic
 * @property {string} file
 * @property {Source} [linked] What the link held.
 */

const PREFIX = "libhlo-playground:";

/** @param {Place} place */
export const keyOf = ({ topic, file, linked }) => PREFIX + JSON.stringify({ topic, file, linked });

export class Drafts {
    /** @type {Map<string, Source>} Those that the storage refused, because it is full or turned off. */
    #unstored = new Map();

    get areAllStored() {
        return this.#unstored.size === 0;
    }

    /**
     * @param {Place} place
     * @returns {Source | undefined}
     */
    get(place) {
        const key = keyOf(place);
        try {
            return this.#unstored.get(key) ?? JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined;
        } catch {
            return undefined;
        }
    }

    /**
     * @param {Place} place
     * @param {Source} draft
     */
    set(place, draft) {
        const key = keyOf(place);
        try {
            localStorage.setItem(key, JSON.stringify(draft));
            this.#unstored.delete(key);
        } catch {
            this.#unstored.set(key, draft);
        }
    }

    /** @param {Place} place */
    delete(place) {
        this.#unstored.delete(keyOf(place));
        if (this.get(place)) {
            localStorage.removeItem(keyOf(place));
        }
    }

    /** @returns {Place[]} Those that have a stored draft. */
    places() {
        try {
            const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
            return keys.map((key) => JSON.parse(key.slice(PREFIX.length)));
        } catch {
            return [];
        }
    }
}
