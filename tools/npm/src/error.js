/** @typedef {"invalid" | "unsupported" | "no-memory" | "limit" | "failed"} ErrorCode */

/** Why libhlo refused a module, an image or an argument, or stopped a run. */
export class HloError extends Error {
    /**
     * @param {ErrorCode} code
     * @param {string} reason
     * @param {number} [line]
     * @param {number} [column]
     */
    constructor(code, reason, line = 0, column = 0) {
        super(line ? `${line}:${column}: ${reason}` : reason);
        this.name = "HloError";
        this.code = code;
        /** The place in the module's text, from 1; 0 where there is none. */
        this.line = line;
        this.column = column;
    }
}

export const disposedError = () => new HloError("invalid", "the model has been disposed of");
