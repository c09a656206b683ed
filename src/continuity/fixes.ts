// How an error was put right when it came up before in the same project.

import { actionsOfRun } from '../sources/transcripts/commands.ts';
import { actIn, GAP, outcomeIn } from '../text/actions.ts';
import { indexTerms } from '../text/terms.ts';
import { overlapOf } from './repeats.ts';
import type { Timeline } from './timeline.ts';

export interface Failure {
  command: string;
  output: string;
}

/** An error of fewer words, such as "exit status 1", has too many causes. One less will do from the same program. */
const FEWEST_TERMS = 4;
/** The share of the terms of both errors that they must have in common. */
const SAME_ERROR = 0.8;
/** A command that works only so many lines later was not mended by what lies between. */
const FURTHEST = 25;
/** A retry has no more than so many words that the failed command had not. */
const MOST_ADDED = 6;
const MOST_STEPS = 3;
const MOST_READ = 50;
/** Programs that do one job, so that one may stand in for another. */
const SIBLINGS = [
  /^(?:p?npm|yarn|bun)$/,
  /^(?:npx|bunx|node|tsx|ts-node)$/,
  /(?:^|\/)python[\d.]*$/,
  /(?:^|\/)pip[\d.]*$/,
];
/** With these a command exits with 0 though nothing was mended. */
const EVADES = /\|\| *(?:true|echo|:)|--(?:help|version|dry-run)\b/;
const FILE_NAME = /[^/]+\.\w+[^/]*$/;

/** A command's own words, and the lines of its error. */
function partsOf(text: string): { command: string; errors: string[] } {
  const [head = '', errors = ''] = text.split(/^→ \w+$/m);
  const lines = errors.split('\n').filter((line) => line !== '' && line !== GAP);
  return {
    command: head
      .replace(/^\$ /, '')
      .replace(/\n# .*/, '')
      .trim(),
    errors: lines,
  };
}

/** Numbers, ids and branches differ from one run to the next, and folders are alike in all of a project's errors. */
function termsOf(text: string): Set<string> {
  return new Set(
    indexTerms(
      text
        .replace(/\S+/g, (word) => (word.includes('/') ? (FILE_NAME.exec(word)?.[0] ?? '') : word))
        .replace(/\d\w*|[a-f]+\d\w*/g, ' '),
    ),
  );
}

/**
 * Whether a command that worked is the failed one again. It may have a flag, a variable or a step more, and another
 * flag or a program of the same job. Of a chain of steps, the last alone may be run again.
 */
function isRetry(worked: string, failed: string): boolean {
  const wordsOf = (command: string): string[] =>
    command.replace(/ 2>&1| \| *(?:tail|head|grep)\b.*/g, '').match(/[^\s&;]+/g) ?? [];
  if (EVADES.test(worked) && !EVADES.test(failed)) return false;
  const now = wordsOf(worked);
  return [failed, failed.split('&&').at(-1) as string].map(wordsOf).some((then) => {
    const isSibling = SIBLINGS.some((family) => family.test(then[0] ?? '') && family.test(now[0] ?? ''));
    const lost = then.filter((word) => !now.includes(word));
    const isSlight =
      lost.length === 1 && then.length > 1 && (lost[0] === then[0] ? isSibling : lost[0]?.startsWith('-'));
    return (lost.length === 0 || isSlight) && now.length - then.length <= MOST_ADDED;
  });
}

/** The failure, what was found and done about it, and the run that worked. */
function fixAfter(timeline: Timeline, failure: number): number[] | undefined {
  const { survey, columns } = timeline;
  const { command } = partsOf(timeline.wholeText(failure));
  const steps: number[] = [];
  for (let [n, left] = [survey.after(failure), FURTHEST]; n !== 0 && left > 0; n = survey.after(n), left--) {
    const text = timeline.isAction(n) ? timeline.wholeText(n) : '';
    const act = actIn(text)?.act;
    const outcome = act === 'command' ? outcomeIn(text) : undefined;
    if (outcome === 'ok' && isRetry(partsOf(text).command, command)) {
      const deeds = steps.filter((step) => !timeline.isReply(step)).slice(-MOST_STEPS);
      // The same command with nothing done before it only shows that the failure comes and goes.
      if (deeds.length === 0 && partsOf(text).command === command) return undefined;
      const finding = steps.find((step) => timeline.isReply(step));
      return [failure, ...steps.filter((step) => step === finding || deeds.includes(step)), n];
    }
    const isStep =
      act === 'edit' ||
      (act === 'command' && outcome !== 'failed' && outcome !== 'refused') ||
      (timeline.isReply(n) && columns.message[n] === n);
    if (isStep && !timeline.isRoutine(n)) steps.push(n);
  }
  return undefined;
}

/** The lines of the latest time that the same error was fixed in one of these conversations. */
export function earlierFix(
  timeline: Timeline,
  conversations: ReadonlySet<number>,
  failure: Failure,
  folder: string,
): number[] {
  const action = actionsOfRun({ ...failure, outcome: 'failed' }, folder).at(-1);
  const errors = action?.act === 'command' ? (action.errors ?? '').replaceAll(GAP, '') : '';
  const terms = termsOf(errors);
  if (terms.size < FEWEST_TERMS - 1) return [];
  const holders = errors
    .split('\n')
    .map((line) => line.replace(/\S*[\d/]\S*/g, ' '))
    .flatMap((line) => (indexTerms(line).length >= 2 ? timeline.holding(`failed ${line}`, conversations) : []));
  const latest = [...new Set(holders.filter((n) => timeline.isAction(timeline.columns.message[n] as number)))]
    .sort(timeline.latestFirst)
    .slice(0, MOST_READ);
  for (const n of latest) {
    const then = partsOf(timeline.text(n));
    const isTelling = terms.size >= FEWEST_TERMS || then.command.split(' ')[0] === failure.command.split(' ')[0];
    const isSame = isTelling && overlapOf(terms, termsOf(then.errors.join('\n'))).share >= SAME_ERROR;
    const fix = isSame && fixAfter(timeline, n);
    if (fix) return fix;
  }
  return [];
}
