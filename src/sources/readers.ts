import { FILE_READERS } from './file-readers.ts';
import type { Reader } from './reader.ts';
import { TRANSCRIPT_READERS } from './transcripts/readers.ts';

export type ReadKind = keyof typeof TRANSCRIPT_READERS | keyof typeof FILE_READERS;

/** The readers of what lies on disk. */
export const READERS: Record<ReadKind, Reader> = { ...TRANSCRIPT_READERS, ...FILE_READERS };
