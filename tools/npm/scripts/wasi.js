// Runs a WASI program as if it were native: `node wasi.js PROGRAM [ARGUMENT...]`.
// The program sees the whole file system, so this is no sandbox.
import { readFileSync } from "node:fs";
import process from "node:process";
import { setFlagsFromString } from "node:v8";
import { WASI } from "node:wasi";

// Node can crash if it collects garbage inside a fast call to WASI.
setFlagsFromString("--no-turbo-fast-api-calls");
// V8's own stack holds the calls. Its default is 1 MB, where the main thread has 8.
setFlagsFromString("--stack-size=6000");

const args = process.argv.slice(2);
const env = { ...process.env, PWD: process.cwd() };
const wasi = new WASI({ version: "preview1", args, env, preopens: { "/": "/" }, returnOnExit: true });
const module = new WebAssembly.Module(readFileSync(args[0]));
process.exitCode = wasi.start(new WebAssembly.Instance(module, { wasi_snapshot_preview1: wasi.wasiImport }));
