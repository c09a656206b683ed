import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { IntentRow } from '../src/contract/answers/consent.ts';
import { asDoryError } from '../src/contract/errors.ts';
import type { Answer, DaemonVerb, Input } from '../src/contract/verb-table.ts';
import { ask } from './login.ts';
import type { News } from './news.ts';

/** What the person is told once a change is made. */
export type Account<Name extends DaemonVerb> = string | ((answer: Answer<Name>) => string | Promise<string>);

/** What every view shares. */
export interface Desk {
  news: News;
  /** Rises with each change that is made here. */
  changes: number;
  /** Asks for a change, and for approval if it needs that. Resolves with its answer if it was made. */
  change<Name extends DaemonVerb>(
    verb: Name,
    input: Input<Name>,
    done: Account<Name>,
  ): Promise<Answer<Name> | undefined>;
  review(intent: IntentRow): void;
  tell(text: string): void;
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

/** The verbs whose answers change when an assistant is told something. */
const FROM_THE_LEDGER: readonly DaemonVerb[] = ['ledger list', 'digest', 'permissions'];
const RETRY_MS = 2000;

/** A verb's answer, kept current. While the same question is asked again, the last answer stays on show. */
export function useAnswer<Name extends DaemonVerb>(verb: Name, input: Input<Name>): Asked<Answer<Name>> {
  const { changes, news } = useDesk();
  const { settings, memory, disclosures } = news.marks;
  const question = JSON.stringify([verb, input]);
  const [last, setLast] = useState<Asked<Answer<Name>> & { question?: string }>({});
  const [retries, setRetries] = useState(0);
  // One request runs at a time and is shown when it ends, so that a slow answer is not put off for ever by news.
  const turn = useRef({ question, running: Promise.resolve() });
  if (turn.current.question !== question) turn.current = { question, running: Promise.resolve() };
  useEffect(() => {
    const own = turn.current;
    let isLatest = true;
    own.running = own.running.then(async () => {
      if (!isLatest) return;
      try {
        const answer = await ask(verb, input);
        if (own === turn.current) setLast({ question, answer });
      } catch (error) {
        const { code, message } = asDoryError(error);
        if (code === 'DAEMON_UNREACHABLE') setTimeout(() => isLatest && setRetries(retries + 1), RETRY_MS);
        else if (own === turn.current) setLast({ question, failure: message });
      }
    });
    return () => {
      isLatest = false;
    };
  }, [question, retries, changes, settings, memory, FROM_THE_LEDGER.includes(verb) && disclosures]);
  return last.question === question ? last : {};
}

/** State that outlasts a reload, and ends with the login. It stays out of the address, which a browser's history keeps. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState<Value>(() => JSON.parse(sessionStorage.getItem(name) ?? 'null') ?? initial);
  const keep = (next: Value): void => {
    sessionStorage.setItem(name, JSON.stringify(next));
    setValue(next);
  };
  return [value, keep];
}

/** A form's fields without the empty ones. The browser itself sends nothing. */
export function submitted(event: Event): Record<string, string> {
  event.preventDefault();
  const fields = [...new FormData(event.currentTarget as HTMLFormElement)];
  return Object.fromEntries(fields.map(([name, value]) => [name, String(value)]).filter(([, value]) => value?.trim()));
}
