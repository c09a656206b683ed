/** The bundles that run as processes. A release's executable runs these, and nothing that is named by a path. */
export const PROGRAMS = ['dory', 'doryd', 'embedder', 'reranker', 'sandbox', 'updater', 'remover'] as const;
export type Program = (typeof PROGRAMS)[number];
export type Thread = 'reader' | 'copier' | 'archiver';

/** A release's first argument, followed by one of the programs. Without it, the executable is the command line. */
export const PROGRAM_FLAG = '--program=';
