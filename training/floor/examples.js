import { join } from 'node:path';
import { CLASSES, MATTERS } from '../../src/text/labels/odds.ts';
import { examplesIn, unwoven } from '../examples.js';

/** The lines of all files in `examples` or `held-out`. In `woven.txt` a remark is one sentence with a request. */
export function readExamples(folder = 'examples') {
  return examplesIn(join(import.meta.dirname, folder), CLASSES)
    .map((example) => ({ ...example, isPrivate: example.classes.some((name) => MATTERS.includes(name)) }))
    .flatMap((example) => (example.file === 'woven' ? unwoven(example) : example));
}
