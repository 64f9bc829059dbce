// Runs the golden program's WebAssembly build as if it were a native one: node run.mjs golden.wasm
import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";

// The assets' code imports a browser's functions, which no scenario may call.
const program = await WebAssembly.compile(readFileSync(process.argv[2]));
const imports = {};
for (const { module, name } of WebAssembly.Module.imports(program)) {
  (imports[module] ??= {})[name] = () => {
    throw new Error(`a scenario has called ${name}, which needs a browser`);
  };
}

const { exports } = await WebAssembly.instantiate(program, imports);
(await buffer(process.stdin)).forEach((byte) => exports.push_request(byte));
const succeeded = exports.work();

const answer = [];
for (let byte; (byte = exports.pop_answer()) >= 0; ) answer.push(byte);
(succeeded ? process.stdout : process.stderr).write(Uint8Array.from(answer));
process.exitCode = succeeded ? 0 : 1;
