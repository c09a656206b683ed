import type { AtomColumns } from '../memory/atom-columns.ts';
import { isDuplicate, plainWords } from '../text/restating.ts';
import { byScore, type Candidate, type Signals } from './fusion.ts';
import { ASSISTANT } from './survey.ts';
import { liftOfWording } from './wording.ts';

/** At least this many texts are read, since their wording can change the order. */
const FEWEST_READ = 30;
/** Bounds the work when thousands of atoms say the same. */
const MOST_READ = 300;
/** What a passage loses for each better one from its own message. */
const CROWDING = 0.5;

/** A candidate whose text has been read. */
export interface Shortlisted extends Candidate {
  text: string;
  words: string[] | undefined;
}

/** An atom's text; undefined once it is erased. */
export type TextOf = (n: number) => string | undefined;

/** Reads the best candidates, and keeps one line for each thing said. */
export function shortlist(
  candidates: readonly Candidate[],
  limit: number,
  signals: Signals,
  textOf: TextOf,
): Shortlisted[] {
  const { columns } = signals.survey;
  function* read(): Generator<Shortlisted> {
    for (const { n, score, cosine } of spreadOverMessages(candidates, columns).slice(0, MOST_READ)) {
      const text = textOf(n);
      if (text !== undefined)
        yield { n, score: score + liftOfWording(text, signals.question), cosine, text, words: undefined };
    }
  }
  return distinct(read(), limit, columns).sort(byScore);
}

/** The first lines, with one for each thing said. */
export function distinct(given: Iterable<Shortlisted>, limit: number, columns: AtomColumns): Shortlisted[] {
  const lines: Shortlisted[] = [];
  for (const line of given) {
    const twin = lines.find((other) => saySame(other, line, columns));
    if (!twin) lines.push(line);
    else if (tellsItBetter(line, twin, columns)) Object.assign(twin, line, { score: twin.score });
    if (lines.length >= Math.max(FEWEST_READ, limit)) break;
  }
  return lines;
}

function spreadOverMessages(candidates: readonly Candidate[], { message }: AtomColumns): Candidate[] {
  const passages = new Map<number | undefined, number>();
  return candidates
    .map(({ n, score, cosine }) => {
      const better = passages.get(message[n]) ?? 0;
      passages.set(message[n], better + 1);
      return { n, score: score - CROWDING * better, cosine };
    })
    .sort(byScore);
}

function wordsOf(line: Shortlisted): string[] {
  line.words ??= plainWords(line.text);
  return line.words;
}

function saySame(a: Shortlisted, b: Shortlisted, { speaker, length }: AtomColumns): boolean {
  // "I live in Porto" is another fact in another mouth.
  if (speaker[a.n] && speaker[b.n] && speaker[a.n] !== speaker[b.n]) return false;
  if (a.text === b.text) return true;
  // The next two tests are only shortcuts, which spare splitting into words two texts that are plainly different.
  if (Math.abs(a.cosine - b.cosine) > 0.15) return false;
  if (Math.abs((length[a.n] as number) - (length[b.n] as number)) > 1 + (length[a.n] as number) / 4) return false;
  return isDuplicate(wordsOf(a), wordsOf(b)) || isDuplicate(wordsOf(b), wordsOf(a));
}

/** A person's words before an assistant's, then the fuller, then the later. */
function tellsItBetter(line: Shortlisted, twin: Shortlisted, columns: AtomColumns): boolean {
  const { role } = columns;
  const advantage =
    Number(role[twin.n] === ASSISTANT) - Number(role[line.n] === ASSISTANT) ||
    wordsOf(line).length - wordsOf(twin).length ||
    (columns.recency(line.n) || 0) - (columns.recency(twin.n) || 0);
  return advantage > 0;
}
