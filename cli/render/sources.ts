import type { Answers } from '../../src/contract/answers/index.ts';
import type { SOURCE_ANSWERS, SourceRow } from '../../src/contract/answers/sources.ts';
import { withholdingText } from '../../src/contract/gate-words.ts';
import { commandText, counted, localDay } from '../../src/contract/plain-text.ts';
import { paragraphs, type Renderers, reachLine, table } from './layout.ts';

type Status = Answers['dory-cli-sources/1']['sources'][number];

const TOLD: Record<string, string> = { remembered: '(what you told Dory)', notes: "(assistants' notes)" };

function heardAs({ state, contained, domain }: SourceRow): string {
  return state === 'removed' || state === 'disabled' ? state : contained ? 'contained' : (domain ?? 'by label');
}

function filesOf({ progress: { read, total } }: Status): string {
  return read === total ? String(total) : `${read} of ${total}`;
}

function detailsOf({ source_id, trouble, reasons, problems }: Status): string | false {
  const lines = [
    ...(trouble ? [trouble.message] : []),
    ...reasons.map(({ count, cause, message }) => `Skipped ${count} as ${cause}: ${message}`),
    ...problems.map(({ file, line, cause }) => `  ${file}${line ? `:${line}` : ''}: ${cause}`),
  ];
  return lines.length > 0 && [source_id, ...lines].join('\n  ');
}

export function sourceText(source: SourceRow): string {
  const named = `Source ${source.source_id} (${source.kind})`;
  const resume = `\`dory source resume ${source.source_id}\` undoes that.`;
  if (source.state === 'removed') return `${named} is no longer read or said. \`dory forget --source\` erases it.`;
  if (source.state === 'disabled') return `${named} is disabled: neither read nor said.\n${resume}`;
  if (source.state === 'paused') return `${named} is paused: nothing new is read from it.\n${resume}`;
  if (source.contained) return `${named} is contained: known to Dory, and said to no assistant.`;
  const inside = source.kind === 'folder' ? '\nA journal or a notes vault inside it is contained.' : '';
  return `${named} is connected. ${source.domain ? `All of it counts as ${source.domain}.` : 'Each statement gets its own labels.'}${inside}`;
}

export const SOURCE_RENDERERS: Renderers<keyof typeof SOURCE_ANSWERS> = {
  'dory-cli-source/1': (answer) => paragraphs(sourceText(answer), answer.notice),

  'dory-cli-sources/1': ({ sources, reach }) =>
    paragraphs(
      sources.length > 0
        ? table(
            ['SOURCE', 'KIND', 'HEARD', 'STATE', 'FILES', 'ATOMS', 'COVERS', 'PATH'],
            sources.map((each) => [
              each.source_id,
              each.kind,
              heardAs(each),
              each.reading,
              filesOf(each),
              each.atoms,
              each.covers && `${localDay(each.covers.from)} to ${localDay(each.covers.to)}`,
              each.path ?? TOLD[each.kind],
            ]),
          )
        : 'No sources. `dory source discover` looks for some.',
      ...sources.map(detailsOf),
      reachLine(reach),
    ),

  'dory-cli-source-registry/1': ({ kinds }) =>
    paragraphs(...kinds.map(({ reads, needs, argv }) => `${argv.join(' ')}\n  Reads: ${reads}\n  Needs: ${needs}`)),

  'dory-cli-source-discover/1': ({ found, closed }) =>
    paragraphs(
      found.length === 0 && 'Dory found nothing to read in the usual places. `--in <folder>` looks elsewhere.',
      ...found.map(
        ({ what, conversations, source_id, argv }) =>
          `${what}${conversations ? ` (${counted(conversations, 'transcript')})` : ''}\n  ${source_id ? `Connected as ${source_id}.` : commandText(argv)}`,
      ),
      ...closed.map(({ path, message }) => `Dory could not look into ${path}. ${message}`),
    ),

  'dory-cli-remember/1': ({ atom_id, domain, sensitive, withheld, notice }) =>
    notice
      ? `Remembered as ${atom_id}. ${notice}`
      : [
          `Remembered as ${atom_id} (${domain}${sensitive ? ', sensitive' : ''}).`,
          ...withheld.map((each) => `Withheld ${withholdingText(each)}.`),
        ].join('\n'),
};
