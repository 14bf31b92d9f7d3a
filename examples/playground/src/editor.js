// The program's text, with its error and the line of the current step.
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorSelection, EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { offsetOf } from "./outline.js";

/** The room, in pixels, that is kept below a line which is scrolled to: enough for its error. */
const MARGIN = 48;

/** @type {[RegExp, string | null][]} One set of tokens serves StableHLO and HLO. */
const tokens = [
    [/^\/\/.*/, "comment"],
    [/^"(?:[^"\\]|\\.)*"/, "string"],
    [/^[%@^][\w.#-]+/, "variableName"],
    [/^(?:tensor<[^<>]*>|(?:pred|token|bf16|[sufc]\d\w*)\[[^\]]*\])/, "typeName"],
    [/^(?:[a-z]+\.[a-z_.]+\b|return\b|module\b|HloModule\b|ENTRY\b|ROOT\b|[a-z][\w-]*(?=\())/, "keyword"],
    [/^-?\d[\w.]*(?:[+-]\d+)?/, "number"],
    [/^(?:\w+|[^])/, null],
];
const language = StreamLanguage.define({
    token: (stream) => tokens.find(([pattern]) => stream.match(pattern))?.[1] ?? null,
});

/** Decorations that an effect replaces, and that otherwise move with the text. */
function layer() {
    /** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
    const set = StateEffect.define();
    const field = StateField.define({
        create: () => Decoration.none,
        update: (old, change) => change.effects.find((effect) => effect.is(set))?.value ?? old.map(change.changes),
        provide: (self) => EditorView.decorations.from(self),
    });
    return { set, field };
}

const [currentLine, errorMessage] = [layer(), layer()];

export class Editor {
    #view;
    #extensions;
    /** @type {Map<string, EditorState>} Those of the files that were open before, each with its own undo history. */
    #states = new Map();
    #key = "";

    /**
     * @param {HTMLElement} parent
     * @param {() => void} onEdit
     */
    constructor(parent, onEdit) {
        this.#extensions = [
            [lineNumbers(), lintGutter(), history(), bracketMatching(), EditorView.lineWrapping],
            [language, syntaxHighlighting(classHighlighter), currentLine.field, errorMessage.field],
            // Mod-Enter runs the program. Tab is left to move the focus.
            keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]),
            EditorView.contentAttributes.of({ "aria-label": "Program" }),
            EditorView.updateListener.of((update) => update.docChanged && onEdit()),
        ];
        this.#view = new EditorView({ parent });
    }

    get text() {
        return this.#view.state.doc.toString();
    }

    /**
     * Shows another file. That is no edit.
     * @param {string} key Tells the files apart.
     * @param {string} doc
     */
    open(key, doc) {
        const earlier = this.#states.set(this.#key, this.#view.state).get(key);
        const isCurrent = earlier?.doc.toString() === doc;
        this.#key = key;
        this.#view.setState(isCurrent ? earlier : EditorState.create({ doc, extensions: this.#extensions }));
        this.#view.scrollDOM.scrollTop = 0;
    }

    /**
     * Makes one edit, which Undo takes back. What is the same at both ends stays, so that the view does not jump.
     * @param {string} text
     */
    replace(text) {
        const old = this.text;
        const shorter = Math.min(old.length, text.length);
        let [head, tail] = [0, 0];
        while (head < shorter && old[head] === text[head]) {
            head++;
        }
        while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) {
            tail++;
        }
        const changes = { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
        this.#view.dispatch({ changes, annotations: isolateHistory.of("full") });
    }

    /**
     * @param {number} number 0 for none.
     * @param {boolean} scrolls
     */
    markLine(number, scrolls) {
        const line = this.#line(number);
        const marks = line ? [Decoration.line({ class: "current-line" }).range(line.from)] : [];
        this.#view.dispatch({ effects: currentLine.set.of(Decoration.set(marks)) });
        if (line && scrolls) {
            this.#reveal(line.from);
        }
    }

    /**
     * @param {import("./session.js").Problem | undefined} problem
     * @param {boolean} scrolls
     */
    markProblem(problem, scrolls) {
        const line = this.#line(problem?.line ?? 0);
        const { state } = this.#view;
        if (!problem || !line) {
            this.#view.dispatch(setDiagnostics(state, []), { effects: errorMessage.set.of(Decoration.none) });
            return;
        }
        const { message } = problem;
        const from = offsetOf(this.text, problem);
        const to = from + (state.sliceDoc(from, line.to).match(/^\S*/)?.[0].length ?? 0);
        // The style sheet draws the message. An element of its own, between two lines, would be part of what the
        // browser edits, and CodeMirror would lose the line break beside it.
        const mark = Decoration.line({ class: "line-error", attributes: { "data-message": message } });
        this.#view.dispatch(setDiagnostics(state, [{ from, to, severity: "error", message }]), {
            effects: errorMessage.set.of(Decoration.set(mark.range(line.from))),
        });
        if (scrolls) {
            this.#view.dispatch({
                effects: EditorView.scrollIntoView(EditorSelection.range(line.to, from), { yMargin: MARGIN }),
            });
        }
    }

    /** @param {number} number */
    #line(number) {
        const { doc } = this.#view.state;
        return number >= 1 && number <= doc.lines ? doc.line(number) : undefined;
    }

    /**
     * Scrolls the editor alone, and not under a typist: on a narrow screen, the page must stay at the step's buttons.
     * @param {number} position
     */
    #reveal(position) {
        const { top, bottom } = this.#view.lineBlockAt(position);
        const scroller = this.#view.scrollDOM;
        if (this.#view.hasFocus) {
            return;
        }
        if (top < scroller.scrollTop || bottom + MARGIN > scroller.scrollTop + scroller.clientHeight) {
            scroller.scrollTop = top - scroller.clientHeight / 3;
        }
    }
}
