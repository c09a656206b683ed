import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { digest } from '../../text/statement.ts';
import { LONGEST_MESSAGE, type Part } from '../message.ts';
import { type Asked, typedOf } from './answers.ts';
import { answersInReply, joined, partsOfPrompt } from './prompts.ts';
import { nameOf, recordsIn } from './session.ts';
import type { File } from './transcript.ts';

const FRONT_MATTER = /^---\r?\n[\s\S]*?\n---/;
const ARGUMENT = /(?<!\$)\$(?:[1-9]|[A-Z][A-Z0-9_]*)/;
/** A template with fewer characters of its own, such as `Fix $1`, matches what people type. */
const SHORTEST_TEMPLATE = 20;

/** The custom prompts in `prompts/`, each as the stretches between its arguments. They are read once for each file. */
const templatesFor = new WeakMap<File, string[][]>();

function squeezed(text: string): string {
  return text.replace(/[\s$]+/g, '');
}

function templatesIn(folder: string): string[][] {
  const read = (name: string): string => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return stats?.isFile() && stats.size < LONGEST_MESSAGE ? readFileSync(join(folder, name), 'utf8') : '';
  };
  try {
    return readdirSync(folder)
      .filter((name) => /\.md$/i.test(name))
      .map((name) => read(name).trimStart().replace(FRONT_MATTER, '').split(ARGUMENT).map(squeezed))
      .filter((stretches) => stretches.join('').length >= SHORTEST_TEMPLATE);
  } catch {
    return [];
  }
}

function fills(text: string, stretches: string[]): boolean {
  if (stretches.length === 1) return text === stretches[0];
  let from = 0;
  return stretches.every((stretch, index) => {
    const at = index === stretches.length - 1 ? text.length - stretch.length : text.indexOf(stretch, from);
    const found = at >= from && (index > 0 || at === 0) && text.startsWith(stretch, at);
    from = at + stretch.length;
    return found;
  });
}

/** Codex files a custom prompt as its expansion, with no mark. */
function isCustomPrompt(file: File, text: string): boolean {
  const templates = templatesFor.get(file) ?? templatesIn(join(file.root, 'prompts'));
  templatesFor.set(file, templates);
  const prompt = templates.length > 0 ? squeezed(text) : '';
  return templates.some((stretches) => fills(prompt, stretches));
}

/** Puts a paste's tags around each stretch that a text element names as one. Its range counts bytes. */
function withPastesMarked(text: string, elements: unknown): string {
  const pastes = recordsIn(elements).filter(({ placeholder }) => /^\[Pasted /.test(nameOf(placeholder) ?? ''));
  if (pastes.length === 0) return text;
  const bytes = Buffer.from(text);
  let [marked, from] = ['', 0];
  for (const { byte_range: range, placeholder } of pastes) {
    const { start, end } = isRecord(range) ? range : {};
    if (typeof start !== 'number' || typeof end !== 'number' || start < from || end <= start) continue;
    const paste = bytes.toString('utf8', start, end);
    if (paste === placeholder) continue;
    marked += `${bytes.toString('utf8', from, start)}<pasted_content id="element">${paste}</pasted_content id="element">`;
    from = end;
  }
  return marked + bytes.toString('utf8', from);
}

function partsOfAnswers(answers: string[]): Part[] {
  return joined(answers.map((answer) => partsOfPrompt('codex', answer)));
}

/** The parts of one text of the user's role. */
export function partsOfInput(file: File, text: string, elements?: unknown, asked: Asked = []): Part[] {
  const answers = answersInReply(text);
  const questions = asked.flatMap(([, each]) => each);
  if (answers) return partsOfAnswers(answers.map((answer) => typedOf(answer, questions)));
  return isCustomPrompt(file, text) ? [] : partsOfPrompt('codex', withPastesMarked(text, elements));
}

/** What the person typed in answer to `request_user_input`, which comes back as that tool's output. */
export function partsOfOutput(output: unknown, call: unknown, asked: Asked = []): Part[] {
  const questions = asked.find(([id]) => id === call)?.[1];
  if (!questions || !isRecord(output) || !isRecord(output.answers)) return [];
  const typed = Object.entries(output.answers).flatMap(([id, given]) => {
    const question = questions.filter((each) => each.id === digest(id));
    const answers: unknown[] = [isRecord(given) ? given.answers : given].flat();
    return answers.map((each) => (typeof each === 'string' ? typedOf(each, question).replace(/^user_note:/, '') : ''));
  });
  return partsOfAnswers(typed);
}
