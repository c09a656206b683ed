import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { IntentRow } from '../src/contract/answers/consent.ts';
import type { Answer, DaemonVerb, Input } from '../src/contract/verb-table.ts';
import { ask } from './login.ts';

/** What every view shares. */
export interface Desk {
  /** Rises when something has changed, and every answer on show is asked for again. */
  revision: number;
  waiting: IntentRow[];
  /** Asks for a change, and for approval if it needs that. Resolves with whether it was made. */
  change<Name extends DaemonVerb>(verb: Name, input: Input<Name>, done: string): Promise<boolean>;
  review(intent: IntentRow): void;
  openAtom(id: string): void;
}

export const DeskContext = createContext<Desk>(null as never);

export function useDesk(): Desk {
  return useContext(DeskContext);
}

export interface Asked<Value> {
  answer?: Value;
  failure?: string;
}

/** A verb's answer, kept current. While the same question is asked again, the last answer stays on show. */
export function useAnswer<Name extends DaemonVerb>(verb: Name, input: Input<Name>): Asked<Answer<Name>> {
  const { revision } = useDesk();
  const question = JSON.stringify([verb, input]);
  const [last, setLast] = useState<Asked<Answer<Name>> & { question?: string }>({});
  useEffect(() => {
    const stale = new AbortController();
    ask(verb, input, stale.signal).then(
      (answer) => stale.signal.aborted || setLast({ question, answer }),
      (error: Error) => stale.signal.aborted || setLast({ question, failure: error.message }),
    );
    return () => stale.abort();
  }, [question, revision]);
  return last.question === question ? last : {};
}

/** A form's fields without the empty ones. The browser itself sends nothing. */
export function submitted(event: Event): Record<string, string> {
  event.preventDefault();
  const fields = [...new FormData(event.currentTarget as HTMLFormElement)];
  return Object.fromEntries(fields.map(([name, value]) => [name, String(value)]).filter(([, value]) => value?.trim()));
}
