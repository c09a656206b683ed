export const DOMAINS = ['work', 'personal'] as const;
export type Domain = (typeof DOMAINS)[number];

/** The store keeps topics as bits in this order, so a new one goes last. */
export const TOPICS = ['health', 'money', 'legal', 'intimacy', 'beliefs', 'identity'] as const;
export type Topic = (typeof TOPICS)[number];

/** The store keeps a role as its place in this list. */
export const ROLES = ['person', 'other', 'assistant'] as const;
export type Role = (typeof ROLES)[number];

/** What the words are: typed or spoken, pasted, part of a file, or what an assistant did. The store keeps a form as its place in this list. */
export const FORMS = ['words', 'paste', 'document', 'action'] as const;
export type Form = (typeof FORMS)[number];

/** The store keeps a kind as its place in this list. */
export const KINDS = ['fact', 'preference', 'decision', 'lesson', 'task', 'remark'] as const;
export type Kind = (typeof KINDS)[number];

/** The person's answer to a suggestion. The store keeps it as its place in this list. */
export const REVIEWS = ['open', 'dismissed', 'accepted', 'everywhere'] as const;
export type Review = (typeof REVIEWS)[number];

export const ENTITY_TYPES = ['person', 'project', 'tool', 'place', 'organisation', 'other'] as const;
export type EntityType = (typeof ENTITY_TYPES)[number];

export const LINK_TYPES = ['works_on', 'works_at', 'lives_in', 'uses', 'mentioned_with'] as const;
export type LinkType = (typeof LINK_TYPES)[number];

export const EFFORTS = ['low', 'medium', 'high'] as const;
export type Effort = (typeof EFFORTS)[number];

export interface Labels {
  domain: Domain;
  topics: Topic[];
  confidential: boolean;
}

/** Why an atom is withheld, in the order in which the gate asks. */
export const REASONS = [
  'contained',
  'source_removed',
  'unlabelled',
  'retired',
  'sealed',
  'sharing',
  'sensitive',
  'confidential',
  'never_say',
  'derived',
] as const;
