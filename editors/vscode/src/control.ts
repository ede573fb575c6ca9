// The daemon's control socket. lib/protocol/io.handoff.Control.varlink defines what is sent.
import { createConnection } from "node:net";

export const SOCKET = process.env["HANDOFF_SOCKET"] || "/run/handoff/control";

export interface Directive {
  name: string;
  value: string;
  line: number;
  why: string;
  id: string;
  whole: boolean;
  offset: number;
  length: number;
  origin: string;
}

export interface File {
  path: string;
  origin: string;
  rule: string | null;
  state: string;
  family: string | null;
  agent: string | null;
  run: number | null;
  time: string | null;
  sha256: string | null;
  author: { exe: string | null } | null;
  writer: { exe: string | null } | null;
  directives: Directive[];
  reason: string;
  parked: boolean;
  referrer: string | null;
  group: string | null;
  members: File[] | null;
  partial?: boolean;
  item?: string;
  cause: { kind: string } | null;
}

export interface Version {
  type: string;
  sha256: string;
  size: number;
  data: string | null;
}

export interface Content {
  file: File;
  current: Version | null;
  trusted: Version | null;
}

export interface Run {
  id: number;
  agent: string;
  started: string;
  ended: string | null;
  project: string | null;
  checkpoint: boolean;
}

/** Each method's parameters and reply. */
interface Methods {
  Approve: [{ files: { path: string; sha256: string | null }[] }, object];
  AwaitChange: [{ token?: number }, { token: number }];
  Content: [{ path: string; alone: true }, Content];
  MarkTerminal: [{ pid?: number; expecting: boolean }, object];
  Members: [{ item?: string }, { files: File[] }];
  Pending: [object, { files: File[] }];
  Vouch: [{ path: string; sha256: string; base: string }, { vouched: boolean }];
  Why: [{ path: string }, { file: File }];
}

interface Reply {
  parameters?: { message?: string };
  error?: string;
  continues?: boolean;
}

function exchange(method: string, parameters: object, more: boolean): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    const socket = createConnection(SOCKET).setEncoding("utf8");
    const pages: unknown[] = [];
    let unread = "";

    socket.on("data", (text: string) => {
      const messages = text.split("\0");

      messages[0] = unread + (messages[0] ?? "");
      unread = messages.pop() ?? "";
      for (const reply of messages.map((message) => JSON.parse(message) as Reply)) {
        pages.push(reply.parameters);
        if (reply.continues) continue;

        if (reply.error) reject(new Error(reply.parameters?.message ?? `the daemon answered ${reply.error}`));
        else resolve(pages);
        socket.destroy();
      }
    });
    socket.on("error", (error) => reject(new Error(`cannot reach the daemon: ${error.message}`)));
    socket.on("close", () => reject(new Error("the daemon closed the connection")));
    socket.write(JSON.stringify({ method: `io.handoff.Control.${method}`, parameters, more }) + "\0");
  });
}

export async function call<M extends keyof Methods>(method: M, parameters: Methods[M][0]): Promise<Methods[M][1]> {
  return (await exchange(method, parameters, false))[0] as Methods[M][1];
}

/** The files on all pages of the reply. */
export async function list<M extends "Pending" | "Members">(method: M, parameters: Methods[M][0]): Promise<File[]> {
  return ((await exchange(method, parameters, true)) as { files: File[] }[]).flatMap((page) => page.files);
}

export async function listRuns(): Promise<Run[]> {
  return ((await exchange("Runs", {}, true)) as { runs: Run[] }[]).flatMap((page) => page.runs);
}
