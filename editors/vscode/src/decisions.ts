// Approve and Reject. Any extension can call our commands with any arguments, so each asks in a dialog, which no
// command can answer, and says there what the daemon has.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { changeOf } from "./change";
import { call, type Content, type File } from "./control";
import { shortPath } from "./paths";
import { review } from "./review";
import { author, count, plain, some } from "./text";

const FILES_SHOWN = 6;
const LINES_SHOWN = 8;

/** A file, and the version of it that the person was looking at. */
export interface Subject {
  path: string;
  sha256: string | null;
}

async function readSubjects(subjects: Subject[]): Promise<Content[]> {
  const contents: Content[] = [];

  for (const { path, sha256 } of subjects) {
    const content = await call("Content", { path, alone: true });

    if (content.file.sha256 !== sha256) throw new Error(`${shortPath(path)} has changed since it was shown`);
    contents.push(content);
  }
  return contents;
}

function whatRuns(content: Content): string[] {
  if (!content.file.directives.some((directive) => directive.whole))
    return content.file.directives.map(({ name, value }) => `${plain(name, 80)}: ${plain(value)}`);

  const { after, running } = changeOf(content);

  return after.split("\n").flatMap((line, i) => (running.has(i) ? [plain(line)] : []));
}

function describe(contents: Content[]): string {
  const lines = contents.length === 1 ? LINES_SHOWN : 2;
  const paragraphs = contents.map((content) => {
    const heading = `${shortPath(content.file.path)}, written by ${author(content.file)}`;

    return [heading, ...some(whatRuns(content), lines).map((line) => `• ${line}`)].join("\n");
  });

  return some(paragraphs, FILES_SHOWN).join("\n\n");
}

/** A dialog takes the keyboard from someone who is typing, so Enter and Space must not choose `verb`. */
async function confirm(verb: string, question: string, detail: string, first: File): Promise<boolean> {
  const answer = await vscode.window.showWarningMessage(question, { modal: true, detail }, "Show the Change", verb);

  if (answer === "Show the Change") await review(first.path);
  return answer === verb;
}

async function ask(verb: string, subjects: Subject[], consequence: string): Promise<File[]> {
  const contents = await readSubjects(subjects);
  const files = contents.map((content) => content.file);
  const [first] = files;

  if (!first) return [];

  const what = files.length === 1 ? `the change to ${shortPath(first.path)}` : count(files.length, "file");

  return (await confirm(verb, `${verb} ${what}?`, `${describe(contents)}\n\n${consequence}`, first)) ? files : [];
}

export async function approveFiles(files: Subject[]): Promise<void> {
  if (files.length > 0) await call("Approve", { files: files.map(({ path, sha256 }) => ({ path, sha256 })) });
}

export async function approve(subjects: Subject[]): Promise<void> {
  await approveFiles(await ask("Approve", subjects, "Your tools will run this with all your rights."));
}

/** Returns what the command said if it failed. The marker has the daemon take it for the person's. */
async function runReject(files: File[], ...options: string[]): Promise<string | undefined> {
  const argv = ["reject", "--yes", ...options, "--", ...files.map((file) => file.path)];

  try {
    await promisify(execFile)("handoff", argv, { env: { ...process.env, HANDOFF_EXTENSION: "1" }, maxBuffer: 1 << 26 });
    return undefined;
  } catch (error) {
    return (error as { stderr?: string }).stderr || String(error);
  }
}

export async function reject(subjects: Subject[]): Promise<void> {
  const files = await ask("Reject", subjects, 'Your own edits stay. "handoff restore" brings the change back.');
  const [first] = files;

  if (!first) return;

  await readSubjects(files);
  let failure = await runReject(files);
  const losses = new Set(failure?.match(/(?<=^Warning: ).*/gm)?.map((loss) => `• ${plain(loss)}`));

  if (losses.size > 0) {
    if (
      !(await confirm("Reject Anyway", "This may take out more than an agent's work.", [...losses].join("\n"), first))
    )
      return;

    const left = await Promise.all(files.map(({ path }) => call("Why", { path }).catch(() => undefined)));

    failure = await runReject(
      files.filter((file, i) => left[i]?.file.sha256 === file.sha256),
      "--force",
    );
  }
  if (failure) throw new Error(failure.replace(/^handoff: /, ""));
}
