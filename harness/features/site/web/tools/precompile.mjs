// Have Pyodide's CPython import modules from a folder, so that it leaves their bytecode there.
// Compiling them in the browser would take longer than all the rest of a first visit.
// Usage: node precompile.mjs INTERPRETER_BUNDLE WASM LIBRARY_FOLDER MODULE...

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

// Node would otherwise quote the whole of a minified line.
process.on("uncaughtException", (error) => {
  console.error(String(error.stack ?? error));
  process.exit(1);
});

const [bundle, wasm, library, ...modules] = process.argv.slice(2);
const { Interpreter } = await import(pathToFileURL(bundle));
const python = await Interpreter.create(await WebAssembly.compile(readFileSync(wasm)), {});
const { FS } = python.c;
FS.mkdirTree("/lib");
FS.mount(FS.filesystems.NODEFS, { root: library }, "/lib");
python.initialise({ write_bytecode: 1 }, "/lib/judge");
const code = `import sys\nsys.path.append("/lib/runner")\nimport ${modules.join(", ")}`;
// Emscripten keeps Node alive, so it has to be ended.
process.exit(-python.c._PyRun_SimpleString(python.c.stringToNewUTF8(code)));
