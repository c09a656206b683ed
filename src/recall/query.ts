import type { Effort } from '../contract/labels.ts';

export interface Query {
  question: string;
  effort: Effort;
  /** The moment that "last week" counts from. */
  now: number;
  limit: number;
  /** When, on the system's clock, the search stops waiting for a model that is loading or busy, and goes by keywords alone. */
  embeddedBy?: number;
  /** How sure the ranker must be that a line bears on the question. */
  relevance: 'any' | 'likely' | 'clear';
  inProject: (place: number) => boolean;
  /** Whether a place is that of an assistant's transcripts. Without it, they are ranked like any other talk. */
  inTranscripts?: (place: number) => boolean;
}

/** Each answers null when its model is not there. */
export interface RecallModels {
  embedQuestion(text: string): Promise<Float32Array | null>;
  rerank(question: string, passages: string[]): Promise<number[] | null>;
}
