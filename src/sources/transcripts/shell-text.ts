// Reads the text of a shell command: its steps, its here-documents, and the contents that it gives to files.
// A command can be long and oddly quoted, so nothing here searches the same stretch twice.
import { gapOf } from '../../text/actions.ts';

export const QUOTED: string = String.raw`(?:"((?:\\[\s\S]|[^"\\])*)"|'([^']*)')`;

const OPENS_HEREDOC = /(?<!<)<<-?[ \t]*["'\\]?([A-Za-z_][\w.-]*)/;
const WRITES_FILE = /\b(?:tee|sponge|apply_?patch|git apply|patch|dd)\b/;
const REDIRECTS = /(?<![<2])>(?!&)/;
/** A script that writes a file carries its contents, and a manifest of this kind holds nothing but credentials. */
const HOLDS_CONTENTS =
  /\.write(?:_text|_bytes|lines)?\(|\b(?:write|append)File(?:Sync)?\(|\bFile\.write\b|^kind: Secret$/m;
const PRINTED = RegExp(
  String.raw`\b((?:echo|printf|cat <<<)(?: -\w+)? )((?:\\[\s\S]|${QUOTED}|[^\\"'\n;&|<>])*)(?=(>(?!&)>?|\| ?(?:sudo )?tee(?: -a)?) ?(\S{0,200})|)`,
  'g',
);
const SCRIPT = RegExp(String.raw`(\s-[ce] )${QUOTED}`, 'g');
const HERE_STRING = /@(["'])\n([\s\S]*?)(?:\n\1@|$)/g;
const SETTINGS_FILE = /\.env\b|\.(?:npm|net|pypi)rc\b|credentials|secret/i;
const LONGEST_LINE = 200;
/** What may stand before a step's program. */
const LAUNCH =
  /^(?:(?:\w+=\S*|do|then|else|if|time|sudo|env|timeout|npx|exec|command|nohup|xargs|-\S+|\d+[smh]?|[{!])\s+)*/;

/** The command with each here-document's body replaced, where `instead` gives something for it. */
function withHeredocs(command: string, instead: (body: string, opening: string) => string | undefined): string {
  const lines = command.split('\n');
  const kept: string[] = [];
  let opening = '';
  /** Up to this line, a body that stays has been read. It may be a script that writes a file of its own. */
  let read = 0;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string;
    kept.push(line);
    opening = lines[at - 1]?.endsWith('\\') ? `${opening.slice(-LONGEST_LINE)} ${line}` : line;
    const [, word] = (!line.endsWith('\\') && OPENS_HEREDOC.exec(opening)) || [];
    if (!word || (at < read && !writesFile(opening))) continue;
    const closes = (text: string): boolean => text.startsWith(word) && /^(?:$|["')])/.test(text.slice(word.length));
    let end = at + 1;
    while (end < lines.length && !closes((lines[end] as string).trim())) end++;
    const replaced = end > at + 1 ? instead(lines.slice(at + 1, end).join('\n'), opening) : undefined;
    read = Math.max(read, end);
    if (replaced === undefined) continue;
    kept.push(replaced);
    at = end - 1;
  }
  return kept.join('\n');
}

function writesFile(opening: string): boolean {
  return WRITES_FILE.test(opening) || (/\bcat\b/.test(opening) && REDIRECTS.test(opening));
}

export function firstHeredocIn(command: string): string {
  const bodies: string[] = [];
  withHeredocs(command, (body) => `${bodies.push(body)}`);
  return bodies[0] ?? '';
}

function isLong(text: string): boolean {
  return text.length >= LONGEST_LINE || text.includes('\n');
}

export function withoutFileContents(command: string): string {
  return withHeredocs(command, (body, opening) =>
    writesFile(opening) || HOLDS_CONTENTS.test(body) ? gapOf(body) : undefined,
  )
    .replace(PRINTED, (whole, program: string, text: string, _double, _single, writes?: string, file = '') =>
      writes && (isLong(text) || /\\n./.test(text) || SETTINGS_FILE.test(file)) ? `${program}${gapOf(text)} ` : whole,
    )
    .replace(SCRIPT, (whole, flag: string) =>
      isLong(whole) && HOLDS_CONTENTS.test(whole) ? flag + gapOf(whole) : whole,
    )
    .replace(HERE_STRING, (_, _quote, body: string) => gapOf(body));
}

/** The stages of each pipeline, from their programs on, with nothing left in quotes and here-documents. */
export function pipelinesOf(command: string): string[][] {
  return withHeredocs(command, () => '')
    .replace(RegExp(String.raw`\\[\s\S]|${QUOTED}`, 'g'), (text) => (text.startsWith('\\') ? ' ' : '""'))
    .split(/&&|\|\||[;\n]/)
    .filter((pipeline) => pipeline.trim() !== '')
    .map((pipeline) => pipeline.split('|').map((stage) => stage.trim().replace(/^\(/, '').replace(LAUNCH, '')));
}

/** Dory's commands hold questions, the words of rules and at times a passphrase. Quotes may hold one too. */
export function runsDory(command: string): boolean {
  return command
    .split(/[;&|(`\n]|\s-l?c ["']/)
    .some((step) => /^["']?(?:\S*\/)?dory(?:\.cjs|@\S+)?["']?\s+[a-z-]/.test(step.trim().replace(LAUNCH, '')));
}
