// Reads model-written examples. A line is a language, one class or several joined by "+", and a text in which \n is a
// line break. Where only a part of the text has the class, that part stands between « and ».
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** One example in this many is kept out of the fit, to choose thresholds on. */
const VALIDATED = 10;

/** A number that depends on the text alone, so that a new example leaves the others as they were. */
export function hashOf(text) {
  return [...text].reduce((hash, character) => Math.imul(hash ^ character.codePointAt(0), 16777619) >>> 0, 2166136261);
}

export function validates(text) {
  return (hashOf(text) >>> 8) % VALIDATED === 0;
}

/** The whole text with the place of its marked part, and then that part alone. */
export function unwoven(example) {
  const [before, part, after] = example.text.split(/[«»]/);
  const [start, end] = [before.length, before.length + part.length];
  return [
    { ...example, text: before + part + after, isMixed: true, start, end },
    { ...example, text: part },
  ];
}

export function examplesIn(folder, known) {
  return readdirSync(folder).flatMap((file) =>
    readFileSync(join(folder, file), 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => {
        const [language, names, ...words] = line.split(' ');
        const [classes, text] = [names.split('+'), words.join(' ').replaceAll('\\n', '\n')];
        if (!classes.every((name) => known.includes(name))) throw new Error(`${file} has no such class: ${line}`);
        return { text, classes, language, file: file.replace('.txt', ''), validates: validates(text) };
      }),
  );
}
