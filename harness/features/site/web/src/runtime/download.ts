// This module fetches CPython and the harness, and starts workers that hold them.

import type { Birth } from "./messages";

type Part = "wasm" | "worker" | "standard" | "judge";

/** `runtime.py` writes this. With a hash in each name, no old part is taken for a new one. */
type Manifest = Record<Part, { name: string; size: number }>;

export type Spawn = (role: Birth["role"]) => Promise<Worker>;

export async function fetched(url: URL, options?: RequestInit): Promise<Response> {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${url.pathname} could not be loaded (${response.status})`);
  return response;
}

/** Fetch all the parts, and return a function that starts a worker from them. */
export async function download(assets: URL, onProgress: (done: number) => void): Promise<Spawn> {
  const listed = await fetched(new URL("manifest.json", assets), { cache: "no-cache" });
  const manifest: Manifest = await listed.json();
  const total = Object.values(manifest).reduce((sum, part) => sum + part.size, 0);
  let arrived = 0;

  async function open(part: Part): Promise<ReadableStream> {
    const response = await fetched(new URL(manifest[part].name, assets));
    const counter = new TransformStream<Uint8Array>({
      transform(chunk, next) {
        arrived += chunk.length;
        onProgress(arrived / total);
        next.enqueue(chunk);
      },
    });
    if (!response.body) throw new Error(`${manifest[part].name} is empty`);
    return response.body.pipeThrough(counter);
  }

  // The types are given here, since a plain file server may not know them.
  async function typed(part: Part, type: string): Promise<Response> {
    return new Response(await open(part), { headers: { "Content-Type": type } });
  }

  async function bundle(part: Part): Promise<Uint8Array> {
    const inflated = (await open(part)).pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(inflated).arrayBuffer());
  }

  const [wasm, script, standard, judge] = await Promise.all([
    WebAssembly.compileStreaming(typed("wasm", "application/wasm")),
    typed("worker", "text/javascript").then((response) => response.blob()),
    bundle("standard"),
    bundle("judge"),
  ]);
  // Only a worker that comes from a blob inherits the page's content security policy.
  const address = URL.createObjectURL(script);
  const bundles = { judge: [standard, judge], runner: [standard] };
  return (role) => started(address, { role, wasm, bundles: bundles[role] });
}

function started(address: string, birth: Birth): Promise<Worker> {
  return new Promise((resolve, reject) => {
    const worker = new Worker(address, { type: "module" });
    worker.onmessage = () => {
      worker.onerror = null;
      resolve(worker);
    };
    worker.onerror = (event) => {
      worker.terminate();
      reject(new Error(`Python did not start: ${event.message}`));
    };
    worker.postMessage(birth);
  });
}
