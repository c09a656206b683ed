import { judge } from './labels/labeller.ts';

/** The labels that a short text gives away by its words alone: for titles, file names and questions. */
export function judgeWords(text: string): number {
  return judge({ text, vector: null, role: 'person', inRepository: false, before: [] });
}
