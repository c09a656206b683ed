import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AtomRow } from '../src/contract/answers/fields.ts';
import { REASON_TEXTS } from '../src/contract/gate-words.ts';
import { DOMAINS, type Domain, KINDS, type Kind, TOPICS, type Topic } from '../src/contract/labels.ts';
import { counted } from '../src/contract/plain-text.ts';
import type { Answer } from '../src/contract/verb-table.ts';
import { submitted, useAnswer, useDesk } from './desk.ts';
import { LabelTags, speakerOf } from './lines.tsx';
import { ask } from './login.ts';
import { Choice, Dialog, QuotedText, Shown, Tag } from './parts.tsx';
import { ERASED } from './selection.tsx';
import { assistantTitle, capitalised, dayOf, sourceTitle, timeOf, titled, withholdingText } from './words.ts';

type Why = Answer<'why'> & AtomRow;

const UNDO = { labels: 'Undo the change of labels', words: 'Undo the correction', sever: 'Restore' };

/** A change to one label often leaves another in the way, so the account says how things stand after it. */
async function andHowItStands(done: string, atomId: string): Promise<string> {
  const { withheld = [] } = await ask('why', { atomId, reveal: true });
  return `${done} ${withheld.map((each) => `${withholdingText(each)}.`).join(' ') || 'Assistants may hear it.'}`;
}

function Correction({ atom: current, onEnd }: { atom: Why; onEnd(): void }): JSX.Element {
  const { change, openAtom } = useDesk();
  // Only what the person changes is sent, whatever happens to the line meanwhile.
  const [atom] = useState(current);
  const [kind, setKind] = useState<string>(atom.kind);
  const correct = async (event: Event): Promise<void> => {
    const fields = submitted(event);
    const isTouched = (topic: Topic): boolean => Boolean(fields[topic]) !== atom.topics.includes(topic);
    const topics = TOPICS.filter((topic) => (isTouched(topic) ? fields[topic] : current.topics.includes(topic)));
    const changed = {
      ...(fields.text?.replaceAll('\r\n', '\n') !== atom.text && { text: fields.text }),
      ...(fields.kind !== atom.kind && { kind: fields.kind as Kind }),
      ...(fields.domain !== atom.domain && { domain: fields.domain as Domain }),
      ...(TOPICS.some(isTouched) && { topics }),
      ...(Boolean(fields.confidential) !== atom.confidential && { confidential: !atom.confidential }),
    };
    if (Object.keys(changed).length === 0) return onEnd();
    const answer = await change('correct', { atomId: atom.atom_id, ...changed }, ({ replacement_id, atom_id }) =>
      andHowItStands('Corrected.', replacement_id ?? atom_id),
    );
    if (!answer) return;
    onEnd();
    openAtom(answer.replacement_id ?? answer.atom_id);
  };
  return (
    <form onSubmit={correct}>
      <label class="field">
        <span>What it should say</span>
        <textarea name="text" rows={4} defaultValue={atom.text} required />
      </label>
      <Choice label="Kind" name="kind" value={kind} options={KINDS.map(titled)} onChange={setKind} />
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
    ['The version that it corrects', atom.earlier_version],
    ['The correction that stands in its place', atom.later_version],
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
  const { change, openAtom } = useDesk();
  const [correcting, setCorrecting] = useState(false);
  const [purgeBackups, setPurgeBackups] = useState(false);
  const { atom_id: atomId, origin, undoable, later_version } = atom;
  const source = useAnswer('source status', {}).answer?.sources.find(({ source_id }) => source_id === origin.source);
  if (correcting) return <Correction atom={atom} onEnd={() => setCorrecting(false)} />;
  const erased = ({ backups_holding, bundles_holding }: Answer<'forget'>): string =>
    (backups_holding.length > 0
      ? `Erased. It is still in ${counted(backups_holding.length, 'backup')}.`
      : 'Erased, also from the backups.') +
    (bundles_holding.length > 0 ? ` It may be in ${counted(bundles_holding.length, 'bundle')} of a sandbox.` : '');
  const forget = async (): Promise<void> => {
    if (!(await change('forget', { atomId, purgeBackups }, erased))) return;
    dispatchEvent(new CustomEvent(ERASED, { detail: atomId }));
    onGone();
  };
  const undo = async (): Promise<void> => {
    const answer = await change('correct', { atomId, undo: true }, ({ atom_id, still }) =>
      andHowItStands(undoable === 'sever' && !still ? 'Restored.' : 'Undone.', atom_id),
    );
    if (answer) openAtom(answer.atom_id);
  };
  const where = [sourceTitle(origin.kind), source?.path, origin.title ?? origin.conversation]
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
          <QuotedText text={where} />{' '}
          {atom.form !== 'document' && origin.conversation && !['remembered', 'notes'].includes(origin.kind) && (
            <a href={`#/conversations/${atomId}`} onClick={onGone}>
              Open its conversation
            </a>
          )}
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
        {later_version ? (
          <button type="button" class="primary" onClick={() => openAtom(later_version)}>
            Open the current version
          </button>
        ) : (
          <button type="button" onClick={() => setCorrecting(true)}>
            Correct
          </button>
        )}
        {atom.status !== 'retired' && (
          <button type="button" onClick={() => change('sever', { atomId }, 'Severed: it is kept, and never said.')}>
            Sever
          </button>
        )}
        {undoable && !later_version && (
          <button type="button" onClick={undo}>
            {UNDO[undoable]}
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
        {(atom) => <Details key={id} atom={atom as Why} onGone={onClose} />}
      </Shown>
      {status}
    </Dialog>
  );
}
