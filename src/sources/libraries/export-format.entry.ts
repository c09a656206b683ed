// The records of `dory export`. Every later release must read what this describes: see docs/imports.md.
import { z } from 'zod';
import { ASSISTANT_NAME } from '../../contract/assistants.ts';
import { DOMAINS, FORMS, KINDS, REVIEWS, ROLES, TOPICS } from '../../contract/labels.ts';
import { SOURCE_KINDS } from '../../contract/source-kinds.ts';

const id = z.string().regex(/^[a-z]{3}_\w{1,64}$/);
const word = z.string().regex(/^[\w:.-]{1,100}$/);
const text = z.string().max(100_000);
const number = z.int().nonnegative();
const time = z.iso.datetime({ offset: true });
const domain = z.enum(DOMAINS);
const topics = z.array(z.enum(TOPICS));
const confidential = z.boolean().default(false);
const labels = z.object({ domain, topics, confidential });
const overrides = z.object({
  domain: domain.nullable(),
  topics: topics.nullable(),
  confidential: z.boolean().nullable().default(null),
  kind: z.enum(KINDS).nullable().optional(),
  retired: z.boolean(),
});

/** Version 1 lacks the fields that are optional or have a default. In the order in which they stand in a file: all that withholds comes before the first atom. */
export const RECORDS = {
  dory_export: z.object({ version: z.literal([1, 2]), written_by: word, at: time, home: text.optional() }),
  sharing: z.object({ assistant: z.string().regex(ASSISTANT_NAME), domains: z.array(domain), topics }),
  folder: z.object({
    id,
    parent: id.nullable(),
    root: text,
    inodes: z.array(text),
    repository: z.boolean(),
    commits: z.array(word),
    remotes: z.array(text),
  }),
  seal: z.object({ project: text, folder: id.optional() }),
  rule: z.object({
    id,
    kind: z.enum(['name', 'atom', 'domain']),
    value: text,
    aliases: z.array(z.object({ name: text, short: z.boolean() })),
    statements: z.array(word).default([]),
    atom: id.nullable(),
    assistant: word.nullable(),
    added_by: word,
    added_at: time,
  }),
  source: z.object({
    id,
    kind: z.enum(SOURCE_KINDS),
    path: text,
    domain: domain.nullable(),
    contained: z.boolean(),
    watched: z.boolean(),
    state: z.enum(['active', 'paused', 'disabled', 'removed']),
    added_at: time,
    skips: z.array(text),
    options: z.record(word, text),
    format: word.nullable(),
    account: text.nullable(),
  }),
  run: z.object({
    id,
    kind: word,
    origin: word,
    reverted: z.boolean(),
    started_at: time,
    last_at: time,
    messages: number,
    added: number,
  }),
  place: z.object({
    number,
    source: id,
    path: text,
    project: text.nullable(),
    repository: z.boolean(),
    contained: z.boolean(),
    folder: text.optional(),
    ties: z.array(z.object({ path: text, folder: text })).default([]),
    vanished: z.boolean().default(false),
  }),
  atom: z.object({
    id,
    lineage: id.nullable().default(null),
    text: text.min(1),
    role: z.enum(ROLES),
    form: z.enum(FORMS).optional(),
    speaker: text.nullable(),
    said_at: time.nullable(),
    kind: z.enum(KINDS),
    ...labels.shape,
    contained: z.boolean(),
    conversation: text.nullable(),
    ref: text.nullable(),
    title: text.nullable(),
    place: number,
    file: text.nullable(),
    message: id.nullable(),
    part: number,
    origin: word,
    found: labels,
    inherited: labels,
    overrides,
    review: z.enum(REVIEWS).default('open'),
    run: id.nullable(),
    distilled_in: z.array(id),
    evidence: z.array(
      z.object({ atom: id, relation: word, quote: text.nullable(), later: z.boolean().default(false) }),
    ),
  }),
  correction: z.object({
    atom: id,
    marks: text,
    labels,
    before: overrides,
    replacement: id.nullable(),
    rule: id.nullable(),
  }),
  task_move: z.object({ atom: id, move: word, task: id.nullable(), terms: text, assistant: word.nullable(), at: time }),
  shown: z.object({ before: id, name: text, contained: z.boolean() }),
  pin: z.object({ id, question: text, assistant: word.nullable(), asker: text, pinned_by: word, pinned_at: time }),
  reverted: z.object({ origin: word, run: id }),
  forgotten: z.object({ digest: z.string().regex(/^[\w:.-]{1,100000}$/) }),
  end: z.object({ records: number }),
};

export type RecordType = keyof typeof RECORDS;
export type Records = { [Type in RecordType]: z.infer<(typeof RECORDS)[Type]> };
export type ExportRecord = { [Type in RecordType]: [Type, Records[Type]] }[RecordType];
