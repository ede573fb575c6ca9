// What is pending, kept up to date by the daemon. Nothing here polls.
import { existsSync, watch } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { call, list, SOCKET, type File } from "./control";

/** A burst of changes is read once, and a daemon that has just made its socket has the time to listen on it. */
const SETTLE_MS = 150;

/** What one decision is about. */
export interface Item {
  lead: File;
  files: File[];
}

async function readItems(): Promise<Item[]> {
  const items: Item[] = [];

  for (const lead of await list("Pending", {})) {
    const files = lead.partial ? await list("Members", { item: lead.item }) : (lead.members ?? [lead]);

    items.push({ lead, files });
  }
  return items;
}

/** Fires when the socket, or the next directory on the way to it, is made or removed. */
function watchSocket(): { changed: Promise<unknown>; close: () => void } {
  let next = SOCKET;

  while (!existsSync(dirname(next))) next = dirname(next);

  const watcher = watch(dirname(next));
  const changed = new Promise<void>((resolve) => {
    watcher.on("error", () => resolve());
    watcher.on("change", (_, name) => {
      if (next.endsWith(`/${String(name)}`) || dirname(next).endsWith(`/${String(name)}`)) resolve();
    });
  });

  return { changed, close: () => watcher.close() };
}

export class Pending {
  items: Item[] = [];
  /** Undefined until the first try. */
  connected: boolean | undefined;

  private byPath = new Map<string, File>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly connecting = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  readonly onDidConnect = this.connecting.event;

  get files(): File[] {
    return [...this.byPath.values()];
  }

  at(path: string): File | undefined {
    return this.byPath.get(path);
  }

  /** Follows the daemon, through its restarts, for as long as the extension host lives. */
  async run(): Promise<never> {
    for (;;) {
      // Before the try, so that a daemon which starts just after it is not missed.
      const socket = watchSocket();

      if (!(await this.follow())) {
        this.set([], false);
        await socket.changed;
      }
      socket.close();
      await sleep(SETTLE_MS);
    }
  }

  /** For what changes no file, such as the end of a pause. */
  async refresh(): Promise<void> {
    if (this.connected) await readItems().then((items) => this.set(items, true), console.error);
  }

  /** Ends when a call fails. Returns whether the daemon answered before that, and so may only have been busy. */
  private async follow(): Promise<boolean> {
    let token: number | undefined;

    try {
      for (;;) {
        const first = token === undefined;

        ({ token } = await call("AwaitChange", { token }));
        if (first) this.connecting.fire();
        this.set(await readItems(), true);
        await sleep(SETTLE_MS);
      }
    } catch {
      return token !== undefined;
    }
  }

  private set(items: Item[], connected: boolean): void {
    this.items = items;
    this.connected = connected;
    // A file that is in two items counts as in the first, which is the worse.
    this.byPath = new Map(items.flatMap((item) => item.files.map((file) => [file.path, file] as const)).reverse());
    this.changed.fire();
  }
}
