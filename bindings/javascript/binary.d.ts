/** The WebAssembly module, in base 64. packaging/npm writes binary.js. */
export const BINARY: string;
/** The names in the tz database. */
export const ZONES: string[];
