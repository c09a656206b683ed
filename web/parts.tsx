import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { plainText } from '../src/contract/plain-text.ts';
import { type Asked, useAnswer, useDesk } from './desk.ts';
import { assistantTitle, inPageWords, type Option } from './words.ts';

type Children = { children?: ComponentChildren };

/** Somebody's words, which can neither hide part of themselves nor reorder what stands beside them. */
export function QuotedText({ text }: { text: string }): JSX.Element {
  return <bdi class="words">{text.split(/\r?\n/).map(plainText).join('\n')}</bdi>;
}

/** One of Dory's own messages, with the commands in it set apart. */
export function Message({ text }: { text: string }): JSX.Element {
  const parts = inPageWords(text).split(/`([^`]*)`/);
  return <>{parts.map((part, at) => (at % 2 ? <code key={part}>{part}</code> : part))}</>;
}

export function Command({ label, line }: { label: string; line: string }): JSX.Element {
  const { tell } = useDesk();
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(plainText(line)).then(
      () => tell('Copied.'),
      () => tell('The browser would not copy it.'),
    );
  return (
    <p class="command">
      <span class="note">{label}</span>
      <code class="grow">{plainText(line)}</code>
      <button type="button" onClick={copy}>
        Copy
      </button>
    </p>
  );
}

export function Tag({
  tone,
  title,
  children,
}: Children & { tone?: 'good' | 'held' | 'bad'; title?: string }): JSX.Element {
  return (
    <span class={`tag ${tone ?? ''}`} title={title}>
      {children}
    </span>
  );
}

export function Card({ title, note, children }: Children & { title: string; note?: string }): JSX.Element {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      {note && <p class="note">{note}</p>}
      {children}
    </section>
  );
}

export function Empty({ children }: Children): JSX.Element {
  return <p class="empty">{children}</p>;
}

export function Shown<Value>(props: { asked: Asked<Value>; children(answer: Value): ComponentChildren }): JSX.Element {
  const { answer, failure } = props.asked;
  if (answer) return <>{props.children(answer)}</>;
  return failure ? <Failure text={failure} /> : <p class="empty loading">Loading…</p>;
}

export function Failure({ text }: { text: string }): JSX.Element {
  return (
    <p class="failure" role="alert">
      <Message text={text} />
    </p>
  );
}

interface ChoiceProps {
  label: string;
  name: string;
  options: readonly Option[];
  value?: string;
  onChange?(value: string): void;
}

export function Choice({ label, name, options, value, onChange }: ChoiceProps): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <select name={name} value={value} onChange={(event) => onChange?.(event.currentTarget.value)}>
        {options.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function useAssistants(): Option[] {
  const assistants = useAnswer('permissions', {}).answer?.assistants ?? [];
  return assistants.map(({ assistant }) => [assistant, assistantTitle(assistant)]);
}

/** The browser keeps the focus inside it, closes it on Escape, and then gives the focus back. */
export function Dialog({ title, onClose, children }: Children & { title: string; onClose(): void }): JSX.Element {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <header>
        <h2 id={id}>{title}</h2>
        <button type="button" class="quiet" onClick={onClose}>
          Close
        </button>
      </header>
      {children}
    </dialog>
  );
}

/** Shows a list one page at a time, so that the document stays small however large the store is. */
export function usePages([back, on]: string[] = ['Newer', 'Older']): {
  cursor: string | undefined;
  pager(next: string | null): JSX.Element | false;
} {
  const [trail, setTrail] = useState<string[]>([]);
  const turn = (to: string[]): void => {
    setTrail(to);
    document.querySelector('main')?.focus();
    scrollTo(0, 0);
  };
  const pager = (next: string | null): JSX.Element | false =>
    (trail.length > 0 || next !== null) && (
      <div class="actions pager">
        <button type="button" disabled={trail.length === 0} onClick={() => turn(trail.slice(0, -1))}>
          {back}
        </button>
        <button type="button" disabled={next === null} onClick={() => turn([...trail, next as string])}>
          {on}
        </button>
      </div>
    );
  return { cursor: trail.at(-1), pager };
}
