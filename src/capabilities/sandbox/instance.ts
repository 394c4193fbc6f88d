import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import build from '@jitl/quickjs-wasmfile-release-sync';
import { type QuickJSContext, newQuickJSWASMModuleFromVariant, newVariant } from 'quickjs-emscripten-core';

const PAGE_BYTES = 65_536;
/** The least and the most that this build of QuickJS can be given. */
const PAGES = { least: 256, most: 32_768 };
const STACK_BYTES = 1024 * 1024;

// Node's types leave WebAssembly out.
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Memory: new (pages: { initial: number; maximum: number }) => { grow(pages: number): number };
};

const wasmModule = await WebAssembly.compile(
  await readFile(createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
);

/** A QuickJS that shares only machine code with any other. Nothing in it is disposed of: it is dropped as a whole. */
export interface Instance {
  context: QuickJSContext;
  /** Whether it has been refused memory, even if the code caught the error. */
  outOfMemory(): boolean;
}

export async function createInstance(memoryBytes: number): Promise<Instance> {
  // QuickJS's own limit does not hold in WebAssembly. It gets all of its memory at once, which costs only the pages
  // that it touches, so asking for more means that it has run out.
  const pages = Math.min(Math.max(Math.floor(memoryBytes / PAGE_BYTES), PAGES.least), PAGES.most);
  const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  let refused = false;
  wasmMemory.grow = () => {
    refused = true;
    throw new RangeError('The sandbox has no more memory.');
  };

  // The package's types describe its CommonJS form, whose default export lies one level deeper.
  const variant = newVariant(build as unknown as typeof build.default, { wasmModule, wasmMemory });
  const quickJs = await newQuickJSWASMModuleFromVariant(variant);
  const runtime = quickJs.newRuntime({ maxStackSizeBytes: STACK_BYTES, interruptHandler: () => refused });
  return { context: runtime.newContext(), outOfMemory: () => refused };
}
