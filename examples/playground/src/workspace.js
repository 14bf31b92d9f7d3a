// The open file: its text and inputs, its draft, and its entry in the browser's history.
//
// No edit is lost but by Reset. That holds because only an edit ever writes a draft. An entry of the history names a
// file, and going back to it shows that file's newest draft. The address holds the text too, for other people.
import { byId, control } from "./dom.js";
import { Drafts, keyOf } from "./drafts.js";
import { hashOf, readHash } from "./link.js";
import { showTabs, showTopic } from "./topics.js";

/** @typedef {import("./drafts.js").Place} Place */
/** @typedef {import("./session.js").Source} Source */
/** @typedef {import("./topics.js").Topic} Topic */

const MOST_INPUT_ROWS = 6;

/** @type {(a: Source, b: Source) => boolean} */
const areSame = (a, b) => a.program === b.program && a.inputs === b.inputs;

export class Workspace {
    #topics;
    #editor;
    #onOpen;
    #drafts = new Drafts();
    /** @type {Place} */
    #place;
    /** @type {Place[]} The links that were opened since the page was loaded. */
    #links = [];

    /**
     * @param {Topic[]} topics
     * @param {import("./editor.js").Editor} editor
     * @param {() => Promise<void>} onOpen
     */
    constructor(topics, editor, onOpen) {
        this.#topics = topics.filter(({ files }) => files.length > 0);
        this.#editor = editor;
        this.#onOpen = onOpen;
        this.#place = this.#nearestPlace("", "");
        // Another tab of the browser may edit the same file.
        addEventListener("storage", () => this.#catchUp());
        addEventListener("pageshow", ({ persisted }) => persisted && this.#catchUp());
        addEventListener("beforeunload", (event) => this.#drafts.areAllStored || event.preventDefault());
    }

    get topic() {
        return this.#find(this.#place).topic;
    }

    get file() {
        return this.#find(this.#place).file;
    }

    /** @returns {Source} */
    get source() {
        return { program: this.#editor.text, inputs: control("inputs").value };
    }

    /** The file as it was before any edit. */
    get original() {
        return this.#originalOf(this.#place);
    }

    get isEdited() {
        return !areSame(this.source, this.original);
    }

    /** Must be called after every edit. */
    save() {
        if (this.isEdited) {
            this.#drafts.set(this.#place, this.source);
        } else {
            this.#drafts.delete(this.#place);
        }
        this.#showState();
    }

    /**
     * Opens a file as a new entry of the browser's history.
     * @param {Place} place
     */
    visit(place) {
        if (keyOf(place) !== keyOf(this.#place)) {
            history.pushState({ place }, "");
            this.#open(place);
        }
    }

    /** Opens what the address names. It gives false if that is a damaged link. */
    async openAddress() {
        if (history.state?.place) {
            await this.#open(history.state.place);
            return true;
        }
        const link = await readHash(location.hash).catch(() => undefined);
        const named = this.#nearestPlace(link?.topic ?? "", link?.file ?? "");
        await this.#open(link?.source ? this.#placeForLink(named, link.source) : named);
        return link !== undefined;
    }

    /** @param {boolean} holdsText Else the address only names the file. */
    async updateAddress(holdsText = this.isEdited || this.#place.linked !== undefined) {
        const [place, source] = [this.#place, this.source];
        const hash = await hashOf(place, holdsText ? source : undefined);
        if (place === this.#place && areSame(source, this.source)) {
            // Without a stored draft, the address is the only copy, and a reload must read it as a link.
            history.replaceState(this.#drafts.areAllStored ? { place } : null, "", hash);
        }
    }

    /** @param {Place} place */
    #open(place) {
        this.#place = place;
        if (place.linked) {
            this.#links.push(place);
        }
        const { program, inputs } = this.#newestOf(place);
        this.#editor.open(keyOf(place), program);
        control("inputs").value = inputs;
        showTopic(this.topic);
        this.#showState();
        this.updateAddress();
        return this.#onOpen();
    }

    #catchUp() {
        if (areSame(this.#newestOf(this.#place), this.source)) {
            this.#showState();
        } else {
            this.#open(this.#place);
        }
    }

    #showState() {
        const tabs = this.#placesIn(this.topic).map((place) => ({
            place,
            isOpen: keyOf(place) === keyOf(this.#place),
            isEdited: this.#drafts.get(place) !== undefined,
        }));
        showTabs(tabs, (place) => this.visit(place));
        byId("unstored").hidden = this.#drafts.areAllStored;
        byId("inputs").setAttribute("rows", String(Math.min(this.source.inputs.split("\n").length, MOST_INPUT_ROWS)));
    }

    /**
     * A topic's own files come first, and then those from links.
     * @param {Topic} topic
     * @returns {Place[]}
     */
    #placesIn({ id, files }) {
        const links = [...this.#drafts.places(), ...this.#links].filter(({ topic, linked }) => linked && topic === id);
        const byKey = [...new Map(links.map((place) => [keyOf(place), place]))].sort(([a], [b]) => (a < b ? -1 : 1));
        return [...files.map(({ name }) => ({ topic: id, file: name })), ...byKey.map(([, place]) => place)];
    }

    /**
     * A link to a text that one of the student's files has already needs no file of its own.
     * @param {Place} named
     * @param {Source} linked
     * @returns {Place}
     */
    #placeForLink(named, linked) {
        const relatives = this.#placesIn(this.#find(named).topic).filter(({ file }) => file === named.file);
        return relatives.find((place) => areSame(this.#newestOf(place), linked)) ?? { ...named, linked };
    }

    /** @type {(topic: string, file: string) => Place} */
    #nearestPlace(topic, file) {
        const found = this.#find({ topic, file });
        return { topic: found.topic.id, file: found.file.name };
    }

    /**
     * The first topic, or the first file, stands in for one that does not exist.
     * @param {Place} place
     */
    #find(place) {
        const topic = this.#topics.find(({ id }) => id === place.topic) ?? this.#topics[0];
        return { topic, file: topic.files.find(({ name }) => name === place.file) ?? topic.files[0] };
    }

    /** @type {(place: Place) => Source} */
    #originalOf(place) {
        return place.linked ?? this.#find(place).file;
    }

    /** @type {(place: Place) => Source} */
    #newestOf(place) {
        return this.#drafts.get(place) ?? this.#originalOf(place);
    }
}
