import type { Mentions } from '../memory/mentions.ts';
import { indexTerms } from '../text/terms.ts';
import { JOBS, PERSONAL_JOBS, STACK_JOBS, toolsFor } from '../text/tools.ts';

export type Implying = Pick<Mentions, 'naming' | 'namingOrganisations'>;

/** What a statement about a matter says without having the words: one that names Django tells of a framework. */
interface Implication {
  holders(mentions: Implying): number[];
  /** The terms by which the matter is asked for. */
  names: string[];
  /** Those, and the rest of "the project uses it". */
  terms: string[];
}

function implying(holders: Implication['holders'], names: string, rest: string): Implication {
  return { holders, names: indexTerms(names), terms: indexTerms(`${names} ${rest}`) };
}

const IMPLICATIONS: Implication[] = [
  ...JOBS.map((job) =>
    implying(
      (mentions) => mentions.naming(toolsFor(job)),
      [job.split(' ').at(-1), job === 'database' && 'db', STACK_JOBS.includes(job) && 'stack tech technology built']
        .filter(Boolean)
        .join(' '),
      `${job} use ${PERSONAL_JOBS.includes(job) ? '' : 'project'}`,
    ),
  ),
  implying((mentions) => mentions.namingOrganisations(), 'employer', 'work'),
];

/** Makes a function that adds to a term's holders the statements that imply it, for the matters that a question names. */
export function withImplied(
  asked: readonly string[],
  mentions: Implying,
  states: (n: number) => boolean,
): (term: string, holders: Uint32Array) => Uint32Array {
  const named = IMPLICATIONS.filter(({ names }) => names.some((name) => asked.includes(name)));
  return (term, holders) => {
    const implied = [
      ...new Set(named.flatMap((each) => (each.terms.includes(term) ? each.holders(mentions) : []))),
    ].filter(states);
    if (implied.length === 0) return holders;
    const all = new Uint32Array(holders.length + implied.length);
    all.set(holders);
    all.set(implied, holders.length);
    return all.sort();
  };
}
