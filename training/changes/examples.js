// Model-written pairs of statements. A line that starts with "=" is an earlier one. Of the lines after it, those with "+"
// replace it. Those with "~" tell of a change of something else, and those with "-" of none or, in `held-out`, of either.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { validates } from '../examples.js';

/** The pairs of all files in `examples` or `held-out`. */
export function readPairs(name = 'examples') {
  const folder = join(import.meta.dirname, name);
  return readdirSync(folder).flatMap((file) =>
    readFileSync(join(folder, file), 'utf8')
      .split(/^= /m)
      .flatMap((group) => {
        const [earlier, ...lines] = group
          .trim()
          .split('\n')
          .map((line) => line.replaceAll('\\n', '\n'));
        return lines.map((line) => ({
          earlier,
          later: line.slice(2),
          replaces: line[0] === '+',
          changes: line[0] !== '-',
          validates: validates(earlier),
        }));
      }),
  );
}
