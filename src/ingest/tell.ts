import type { Domain, Kind } from '../contract/labels.ts';
import type { Services } from '../daemon/services.ts';
import type { Source } from '../memory/sources.ts';
import { newId } from '../store/ids.ts';
import { draftOf } from './drafts.ts';
import type { Kept } from './intake.ts';

export interface Telling {
  text: string;
  source: Source;
  place: string | null;
  /** The assistant that wrote it. Without one, these are the person's words. */
  assistant?: string;
  inherited?: number;
  domain?: Domain;
  kind?: Kind;
}

/** The source of what the person or an assistant tells Dory directly. Removing it ends only what it held. */
export function toldSource({ memory, clock }: Services, kind: 'remembered' | 'notes'): Source {
  const latest = memory.sources.find(kind, '');
  if (latest?.state === 'active') return latest;
  return memory.sources.save({
    kind,
    path: '',
    domain: null,
    contained: false,
    watched: false,
    state: 'active',
    addedAt: clock(),
  });
}

/** Keeps a statement that was told, not read. It has a ref of its own, so it never counts as a duplicate. */
export function tell({ intake, clock }: Services, telling: Telling): Kept {
  const { text, source, place, assistant, inherited = 0, domain, kind } = telling;
  const role = assistant ? 'assistant' : 'person';
  const draft = draftOf({
    text,
    role,
    speaker: assistant ?? null,
    at: clock(),
    conversation: null,
    ref: newId('msg'),
    title: null,
    place,
  });
  const passages = draft.passages.map((passage) => ({ ...passage, kind: kind ?? passage.kind }));
  return intake.keep([{ ...draft, passages, inherited }], { source, domain, deliberate: !assistant });
}
