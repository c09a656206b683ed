import type { JSX } from 'preact';
import { useAnswer } from './desk.ts';
import { QuotedText } from './parts.tsx';

/** The words behind an atom's id. A rule holds only the id, since any caller can list rules. */
export function Statement({ id }: { id: string }): JSX.Element {
  const { answer, failure } = useAnswer('why', { atomId: id, reveal: true });
  return answer?.text ? <QuotedText text={answer.text} /> : <em>{failure && 'A statement that was erased'}</em>;
}
