import type { SOURCE_ANSWERS, SourceRow } from '../../src/contract/answers/sources.ts';
import { paragraphs, type Renderers, reachLine, table } from './layout.ts';

function heardAs({ state, contained, domain }: SourceRow): string {
  return state === 'removed' ? 'removed' : contained ? 'contained' : (domain ?? 'by label');
}

export function sourceText(source: SourceRow): string {
  const named = `Source ${source.source_id} (${source.kind})`;
  if (source.state === 'removed') return `${named} is no longer read or said. \`dory forget --source\` erases it.`;
  if (source.contained) return `${named} is contained: known to Dory, and said to no assistant.`;
  return `${named} is connected. ${source.domain ? `All of it counts as ${source.domain}.` : 'Each statement gets its own labels.'}`;
}

export const SOURCE_RENDERERS: Renderers<keyof typeof SOURCE_ANSWERS> = {
  'dory-cli-source/1': (answer) => paragraphs(sourceText(answer), answer.notice),

  'dory-cli-sources/1': ({ sources, reach }) =>
    paragraphs(
      sources.length > 0
        ? table(
            ['SOURCE', 'KIND', 'HEARD', 'STATE', 'FILES', 'ATOMS', 'PATH'],
            sources.map((each) => [
              each.source_id,
              each.kind,
              heardAs(each),
              each.reading,
              each.files,
              each.atoms,
              each.path,
            ]),
          )
        : 'No sources. Try `dory source connect --kind claude-code` or `dory source add-root <folder>`.',
      ...sources.map(({ source_id, skipped, problems }) => {
        const causes = Object.entries(skipped).map(([cause, count]) => `${count} ${cause}`);
        const each = problems.map(({ file, line, message }) => `\n  ${file}${line ? `:${line}` : ''}: ${message}`);
        return causes.length > 0 && `${source_id} skipped: ${causes.join(', ')}.${each.join('')}`;
      }),
      reachLine(reach),
    ),

  'dory-cli-remember/1': ({ atom_id, domain, sensitive }) =>
    `Remembered as ${atom_id} (${domain}${sensitive ? ', sensitive' : ''}).`,
};
