// The model-written examples. A line is a language, one class or several joined by "+", and a text in which \n is a line break.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLASSES, MATTERS } from '../../src/text/labels/odds.ts';

/** One example in this many is kept out of the fit, to choose thresholds on. */
const VALIDATED = 10;

/** A number that depends on the text alone, so that a new example leaves the others as they were. */
export function hashOf(text) {
  return [...text].reduce((hash, character) => Math.imul(hash ^ character.codePointAt(0), 16777619) >>> 0, 2166136261);
}

export function exampleOf(text, classes, language, file) {
  const isPrivate = classes.some((name) => MATTERS.includes(name));
  return { text, classes, language, file, isPrivate, validates: (hashOf(text) >>> 8) % VALIDATED === 0 };
}

/** In `woven.txt` a remark is one sentence with a request, and stands between « and ». */
function unwoven(example) {
  const [before, remark, after] = example.text.split(/[«»]/);
  const [start, end] = [before.length, before.length + remark.length];
  return [
    { ...example, text: before + remark + after, isMixed: true, start, end },
    { ...example, text: remark },
  ];
}

/** The lines of all files in `examples` or `held-out`. */
export function readExamples(folder = 'examples') {
  return readdirSync(join(import.meta.dirname, folder)).flatMap((file) =>
    readFileSync(join(import.meta.dirname, folder, file), 'utf8')
      .split('\n')
      .filter(Boolean)
      .flatMap((line) => {
        const [language, names, ...words] = line.split(' ');
        const classes = names.split('+');
        if (!classes.every((name) => CLASSES.includes(name))) throw new Error(`${file} has no such class: ${line}`);
        const example = exampleOf(words.join(' ').replaceAll('\\n', '\n'), classes, language, file.replace('.txt', ''));
        return example.file === 'woven' ? unwoven(example) : example;
      }),
  );
}
