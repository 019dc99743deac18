// Pyodide publishes no types for its bare CPython. These are the parts that the runtime uses.

declare module "pyodide/pyodide.asm.mjs" {
  export interface Stream {
    fd: number;
    seekable: boolean;
  }

  export interface Device {
    open(stream: Stream): void;
    read?(stream: Stream, heap: Int8Array, offset: number, length: number): number;
    write?(stream: Stream, heap: Int8Array, offset: number, length: number): number;
  }

  export interface FileSystem {
    streams: (Stream | null)[];
    ignorePermissions: boolean;
    chdir(path: string): void;
    chmod(path: string, mode: number): void;
    close(stream: Stream): void;
    isDir(mode: number): boolean;
    lstat(path: string): { mode: number; size: number };
    makedev(major: number, minor: number): number;
    mkdev(path: string, device: number): void;
    mkdirTree(path: string): void;
    open(path: string, flags: string): Stream;
    readdir(path: string): string[];
    registerDevice(device: number, operations: Device): void;
    rmdir(path: string): void;
    unlink(path: string): void;
    utime(path: string, accessed: number, modified: number): void;
    writeFile(path: string, data: Uint8Array, options?: { canOwn: boolean }): void;
  }

  export interface CPython {
    ENV: Record<string, string>;
    FS: FileSystem;
    HEAPU8: Uint8Array;
    HEAP32: Int32Array;
    ExitStatus: new () => { status: number };
    stackSave(): number;
    stackRestore(pointer: number): void;
    stringToNewUTF8(text: string): number;
    _malloc(size: number): number;
    _sbrk(increase: number): number;
    _emscripten_stack_get_base(): number;
    _emscripten_stack_get_end(): number;
    _PyInitConfig_Create(): number;
    _PyInitConfig_SetInt(config: number, name: number, value: bigint): number;
    _PyInitConfig_SetStr(config: number, name: number, value: number): number;
    _PyInitConfig_SetStrList(config: number, name: number, length: number, items: number): number;
    _Py_InitializeFromInitConfig(config: number): number;
    _Py_RunMain(): number;
    _Py_DecRef(object: number): void;
    _PyErr_Print(): void;
    _PyRun_SimpleString(code: number): number;
    _PyImport_ImportModule(name: number): number;
    _PyObject_GetAttrString(object: number, name: number): number;
    _PyObject_CallOneArg(callable: number, argument: number): number;
    _PyBytes_FromStringAndSize(data: number, size: number): number;
    _PyBytes_AsString(object: number): number;
    _PyBytes_Size(object: number): number;
  }

  export default function create(settings: object): Promise<CPython>;
}
