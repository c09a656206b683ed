import type { Supersession } from '../memory/supersession.ts';
import { indexTerms } from '../text/terms.ts';
import { JOBS, PERSONAL_JOBS, STACK_JOBS } from '../text/tools.ts';

/** What a statement about a matter says without having the words: one that names Django tells of a framework. */
interface Implication {
  matter: string;
  /** The terms by which the matter is asked for. */
  names: string[];
  /** Those, and the rest of "the project uses it". */
  terms: string[];
}

function implying(matter: string, names: string, rest: string): Implication {
  return { matter, names: indexTerms(names), terms: indexTerms(`${names} ${rest}`) };
}

const IMPLICATIONS: Implication[] = [
  ...JOBS.map((job) =>
    implying(
      `tool ${job}`,
      [job.split(' ').at(-1), job === 'database' && 'db', STACK_JOBS.includes(job) && 'stack tech technology built']
        .filter(Boolean)
        .join(' '),
      `${job} use ${PERSONAL_JOBS.includes(job) ? '' : 'project'}`,
    ),
  ),
  implying('employer', 'employer', 'work'),
];

/** Makes a function that adds to a term's holders the statements that imply it, for the matters that a question names. */
export function withImplied(
  asked: readonly string[],
  supersession: Supersession,
): (term: string, holders: Uint32Array) => Uint32Array {
  const named = IMPLICATIONS.filter(({ names }) => names.some((name) => asked.includes(name)));
  return (term, holders) => {
    const matters = named.filter(({ terms }) => terms.includes(term)).map(({ matter }) => matter);
    const implied = matters.length > 0 ? supersession.claimants(matters) : [];
    if (implied.length === 0) return holders;
    const all = new Uint32Array(holders.length + implied.length);
    all.set(holders);
    all.set(implied, holders.length);
    return all.sort();
  };
}
