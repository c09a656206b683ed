export const DOMAINS = ['work', 'personal'] as const;
export type Domain = (typeof DOMAINS)[number];

/** The store keeps topics as bits in this order, so a new one goes last. */
export const TOPICS = ['health', 'money', 'legal', 'intimacy', 'beliefs', 'identity'] as const;
export type Topic = (typeof TOPICS)[number];

/** The store keeps a role as its place in this list. */
export const ROLES = ['person', 'other', 'assistant'] as const;
export type Role = (typeof ROLES)[number];

/** The store keeps a kind as its place in this list. */
export const KINDS = ['fact', 'preference', 'decision', 'lesson', 'task', 'remark'] as const;
export type Kind = (typeof KINDS)[number];

export const EFFORTS = ['low', 'medium', 'high'] as const;
export type Effort = (typeof EFFORTS)[number];

export interface Labels {
  domain: Domain;
  topics: Topic[];
}
