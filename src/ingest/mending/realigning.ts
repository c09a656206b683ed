import { stripVTControlCharacters } from 'node:util';
import { FORMS, type Form, ROLES, type Role } from '../../contract/labels.ts';
import type { Voice } from '../../memory/changes.ts';
import type { OldAtom } from '../../memory/mends.ts';
import { FOLD } from '../../text/pastes/repeats.ts';
import { sentencesOf } from '../../text/sentences.ts';

export interface Piece extends Voice {
  text: string;
}

export interface Alignment {
  /** For each stored atom, what is left of it: one piece for each change of voice. */
  pieces: Piece[][];
  /** For each of today's stretches, what no stored atom has. */
  missing: string[];
  /** Some stored text is in none of today's stretches. */
  loses: boolean;
}

/** A sentence that is shorter may be found by chance, so it gets only what the longer ones have left. */
const DISTINCT = 12;
const UNCLAIMED = -1;

export function squeezed(text: string): string {
  return text.replace(/\s+/g, '');
}

export function voiceOf({ role, form, speaker }: OldAtom): Voice {
  return { role: ROLES[role] as Role, form: FORMS[form] as Form, speaker };
}

export function isSameVoice(first: Voice, second: Voice): boolean {
  return first.role === second.role && first.form === second.form && first.speaker === second.speaker;
}

/** For each character of `stored`, the stretch that has it. Also gives the sentences of each stretch that are not there. */
function claim(stored: string, stretches: readonly Piece[]): { owners: Int32Array; missing: string[] } {
  const owners = new Int32Array(stored.length).fill(UNCLAIMED);
  const sentences = stretches.flatMap(({ text }, owner) =>
    text
      .replace(FOLD, '')
      .split(/(?<=\n)/)
      .flatMap(sentencesOf)
      .map((sentence) => ({ sentence, owner, sought: squeezed(sentence), at: -1 })),
  );
  for (const isDistinct of [true, false]) {
    let from = 0;
    for (const each of sentences) {
      const { sought, owner } = each;
      if (sought.length >= DISTINCT === isDistinct) {
        const ahead = stored.indexOf(sought, from);
        const at = ahead < 0 && isDistinct ? stored.indexOf(sought) : ahead;
        const isFree = at >= 0 && owners.subarray(at, at + sought.length).every((has) => has === UNCLAIMED);
        if (isFree) owners.fill(owner, at, at + sought.length);
        if (isFree || isDistinct) each.at = at;
      }
      if (each.at >= 0) from = each.at + sought.length;
    }
  }
  const byOwner = stretches.map((): typeof sentences => []);
  for (const each of sentences) byOwner[each.owner]?.push(each);
  const missing = byOwner.map((own) => {
    const text = own.map(({ sentence, at, sought }) => (at < 0 || sought === '' ? sentence : '')).join('');
    const isWhole = own.every(({ at, sought }) => at < 0 || sought === '');
    return isWhole || squeezed(text).length >= DISTINCT ? text.trim() : '';
  });
  return { owners, missing };
}

/**
 * Lays today's reading of a message over its stored atoms, whatever white space and cuts they differ in. An atom is
 * only ever divided or shortened, so all that protects it can pass to its pieces. Without `drops`, none is shortened.
 */
export function realign(atoms: readonly OldAtom[], stretches: readonly Piece[], drops: boolean): Alignment {
  const today = stretches.map(({ text }) => text).join('');
  // Earlier readers kept terminal escapes, and the private characters that some clients mark spans with.
  const texts = atoms.map(({ text }) =>
    stripVTControlCharacters(text).replace(/\p{Co}/gu, (mark) => (today.includes(mark) ? mark : '')),
  );
  const { owners, missing } = claim(squeezed(texts.join('')), stretches);
  let position = 0;
  const pieces = atoms.map((atom, at) => {
    const text = texts[at] as string;
    const own = drops ? undefined : voiceOf(atom);
    const runs: { voice: Voice; spans: [number, number][] }[] = [];
    let isOpen = false;
    for (const { index } of text.matchAll(/\S/g)) {
      const voice = stretches[owners[position++] as number] ?? own;
      if (voice && !(runs.length > 0 && isSameVoice(voice, runs.at(-1)?.voice as Voice))) {
        runs.push({ voice, spans: [] });
        isOpen = false;
      }
      const spans = runs.at(-1)?.spans ?? [];
      if (voice && isOpen) (spans.at(-1) as number[])[1] = index + 1;
      else if (voice) spans.push([index, index + 1]);
      isOpen = voice !== undefined;
    }
    return runs.map(({ voice: { role, form, speaker }, spans }) => ({
      ...{ role, form, speaker },
      text: spans.map((span) => text.slice(...span)).join('\n'),
    }));
  });
  return { pieces, missing, loses: drops && owners.includes(UNCLAIMED) };
}
