const FREE = ['read', 'narrow', 'install'] as const;
const APPROVED = ['widen', 'grant', 'spend', 'erase', 'reveal'] as const;

export const EFFECTS = [...FREE, ...APPROVED] as const;
export type Effect = (typeof EFFECTS)[number];

/** Whether the effect runs only as an intent that the person has signed. */
export function needsApproval(effect: Effect): boolean {
  return !(FREE as readonly Effect[]).includes(effect);
}
