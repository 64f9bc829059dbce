// Runs the golden program's WebAssembly build as if it were a native one: node run.mjs golden.wasm
import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";

const { exports } = (await WebAssembly.instantiate(readFileSync(process.argv[2]))).instance;
(await buffer(process.stdin)).forEach((byte) => exports.push_request(byte));
const succeeded = exports.work();

const answer = [];
for (let byte; (byte = exports.pop_answer()) >= 0; ) answer.push(byte);
(succeeded ? process.stdout : process.stderr).write(Uint8Array.from(answer));
process.exitCode = succeeded ? 0 : 1;
