// The little of Node that recorder.js uses. Node's own types would change those of the browser for the other modules.
declare module "node:module" {
  export function createRequire(url: string): (path: string) => Record<string, (...values: any[]) => any>;
}

declare module "node:process" {
  const process: { platform: string; arch: string; on(event: "exit", listener: () => void): void };
  export default process;
}
