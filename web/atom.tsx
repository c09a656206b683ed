import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AtomRow } from '../src/contract/answers/fields.ts';
import { REASON_TEXTS } from '../src/contract/gate-words.ts';
import { DOMAINS, type Domain, TOPICS } from '../src/contract/labels.ts';
import type { Answer } from '../src/contract/verb-table.ts';
import { submitted, useAnswer, useDesk } from './desk.ts';
import { LabelTags, speakerOf } from './lines.tsx';
import { assistantTitle, capitalised, Dialog, dayOf, QuotedText, Shown, Tag, timeOf } from './parts.tsx';

type Why = Answer<'why'> & AtomRow;

function Correction({ atom, onEnd }: { atom: Why; onEnd(): void }): JSX.Element {
  const { change } = useDesk();
  const correct = async (event: Event): Promise<void> => {
    const fields = submitted(event);
    const topics = TOPICS.filter((topic) => fields[topic]);
    const changed = {
      ...(fields.text?.replaceAll('\r\n', '\n') !== atom.text && { text: fields.text }),
      ...(fields.domain !== atom.domain && { domain: fields.domain as Domain }),
      ...(String(topics) !== String(atom.topics) && { topics }),
      ...(Boolean(fields.confidential) !== atom.confidential && { confidential: !atom.confidential }),
    };
    if (
      Object.keys(changed).length === 0 ||
      (await change('correct', { atomId: atom.atom_id, ...changed }, 'Corrected.'))
    )
      onEnd();
  };
  return (
    <form onSubmit={correct}>
      <label class="field">
        <span>What it should say</span>
        <textarea name="text" rows={4} defaultValue={atom.text} required />
      </label>
      <fieldset>
        <legend>Domain</legend>
        {DOMAINS.map((domain) => (
          <label key={domain}>
            <input type="radio" name="domain" value={domain} defaultChecked={domain === atom.domain} />{' '}
            {capitalised(domain)}
          </label>
        ))}
      </fieldset>
      <fieldset>
        <legend>Sensitive topics</legend>
        {TOPICS.map((topic) => (
          <label key={topic}>
            <input type="checkbox" name={topic} defaultChecked={atom.topics.includes(topic)} /> {capitalised(topic)}
          </label>
        ))}
      </fieldset>
      <label>
        <input type="checkbox" name="confidential" defaultChecked={atom.confidential} /> Confidential: keep it to its
        own project
      </label>
      <div class="actions">
        <button type="submit" class="primary">
          Save correction
        </button>
        <button type="button" onClick={onEnd}>
          Cancel
        </button>
      </div>
    </form>
  );
}

function Hearers({ atom: { verdicts } }: { atom: Why }): JSX.Element {
  return (
    <>
      {[...new Set(verdicts.map(({ reason }) => reason))].map((reason) => {
        const names = verdicts
          .filter((each) => each.reason === reason)
          .map(({ assistant }) => assistantTitle(assistant));
        return (
          <p key={reason}>
            {reason ? <Tag tone="held">Held back: {REASON_TEXTS[reason]}</Tag> : <Tag tone="good">May be said</Tag>}{' '}
            {names.length === verdicts.length ? 'Every assistant' : names.join(', ')}
          </p>
        );
      })}
    </>
  );
}

function History({ atom }: { atom: Why }): JSX.Element {
  const { openAtom } = useDesk();
  const links: (readonly [text: string, id: string | null | undefined])[] = [
    ['Superseded by a later statement', atom.superseded_by],
    ...(atom.supersedes ?? []).map((id) => ['Supersedes an earlier statement', id] as const),
    ['Corrects an earlier statement', atom.corrects],
  ];
  return (
    <>
      <p>{atom.said_at ? `Said on ${dayOf(atom.said_at)} at ${timeOf(atom.said_at)}` : 'Undated'}</p>
      {links.map(
        ([text, id]) =>
          id && (
            <p key={id}>
              <button type="button" class="link" onClick={() => openAtom(id)}>
                {text}
              </button>
            </p>
          ),
      )}
    </>
  );
}

function Details({ atom, onGone }: { atom: Why; onGone(): void }): JSX.Element {
  const { change } = useDesk();
  const [correcting, setCorrecting] = useState(false);
  const [purgeBackups, setPurgeBackups] = useState(false);
  const { atom_id: atomId, origin } = atom;
  const source = useAnswer('source status', {}).answer?.sources.find(({ source_id }) => source_id === origin.source);
  if (correcting) return <Correction atom={atom} onEnd={() => setCorrecting(false)} />;
  const erased = purgeBackups
    ? 'Erased, also from the backups.'
    : 'Erased. Earlier backups hold it until they are pruned.';
  const forget = async (): Promise<unknown> => (await change('forget', { atomId, purgeBackups }, erased)) && onGone();
  const where = [capitalised(assistantTitle(origin.kind)), source?.path, origin.title ?? origin.conversation]
    .filter(Boolean)
    .join(' · ');
  return (
    <>
      <blockquote>
        <QuotedText text={atom.text} />
      </blockquote>
      <dl>
        <dt>Speaker</dt>
        <dd>
          <QuotedText text={speakerOf(atom)} />
        </dd>
        <dt>Source</dt>
        <dd>
          <QuotedText text={where} />
        </dd>
        <dt>Labels</dt>
        <dd class="meta">
          <LabelTags atom={atom} />
        </dd>
        <dt>Scores, of 3</dt>
        <dd>
          {Object.entries(atom.scores ?? {})
            .map((pair) => pair.join(' '))
            .join(' · ')}
        </dd>
        <dt>History</dt>
        <dd>
          <History atom={atom} />
        </dd>
        <dt>Who hears it</dt>
        <dd>
          <Hearers atom={atom} />
        </dd>
      </dl>
      <div class="actions">
        <button type="button" onClick={() => setCorrecting(true)}>
          Correct
        </button>
        {atom.status === 'retired' ? (
          <button type="button" onClick={() => change('correct', { atomId, undo: true }, 'Restored.')}>
            Restore
          </button>
        ) : (
          <button type="button" onClick={() => change('sever', { atomId }, 'Severed: it is kept, and never said.')}>
            Sever
          </button>
        )}
        <button type="button" class="danger" onClick={forget}>
          Forget
        </button>
        <label>
          <input type="checkbox" checked={purgeBackups} onChange={() => setPurgeBackups(!purgeBackups)} /> and delete
          the backups that hold it
        </label>
      </div>
      <p class="note">Severing keeps it and never says it. Forgetting erases it.</p>
    </>
  );
}

/** Everything outside an open dialog is inert, so the dialog shows the page's `status` itself. */
export function AtomDialog({ id, onClose, status }: { id: string; onClose(): void; status: JSX.Element }): JSX.Element {
  return (
    <Dialog title="One memory" onClose={onClose}>
      <Shown asked={useAnswer('why', { atomId: id, reveal: true })}>
        {(atom) => <Details atom={atom as Why} onGone={onClose} />}
      </Shown>
      {status}
    </Dialog>
  );
}
