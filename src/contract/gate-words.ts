import type { Reason, Sharing, Verdict, Withholding } from './answers/fields.ts';
import type { RuleRow } from './answers/gate.ts';
import type { BackfillProgress, ModelState } from './answers/operations.ts';
import { counted } from './plain-text.ts';

export function sharingText({ sharing, topics }: Sharing): string {
  if (sharing.length === 0) return 'nothing';
  return `${sharing.join(' and ')} memory, ${topics.length > 0 ? `with ${topics.join(', ')}` : 'without sensitive topics'}`;
}

export const REASON_TEXTS: Record<Reason, string> = {
  contained: 'it is contained, like a journal',
  source_removed: 'its source was removed',
  unlabelled: 'it has not been labelled yet',
  retired: 'it was severed or corrected',
  sealed: 'it belongs to a sealed project',
  sharing: 'its domain is not shared',
  sensitive: 'it touches a sensitive topic',
  confidential: 'it is confidential, and kept to its own project',
  never_say: 'a never-say rule covers it',
  derived: 'it draws on something withheld',
};

export function verdictText({ reason }: Partial<Verdict>): string {
  return reason ? `withheld: ${REASON_TEXTS[reason] ?? reason}` : 'allowed';
}

export function withholdingText({ reason, from }: Withholding): string {
  return `from ${from?.join(', ') ?? 'all assistants'}: ${REASON_TEXTS[reason]}`;
}

/** What an assistant is told after it has added a never-say rule. */
export function ruleAddedText(rule: RuleRow): string {
  return `Dory will not say that to ${rule.for ?? 'any assistant'}. The person can undo it with: dory rule remove ${rule.rule_id}`;
}

/** Why new atoms are not said, while the model that labels them is not ready. */
export function waitingText(model: ModelState): string {
  if (model === 'downloading') return 'The embedding model is still downloading, so new atoms wait unsaid.';
  const lack = model === 'missing' ? 'is gone or damaged' : 'has not been downloaded';
  return `The embedding model ${lack}, so new atoms wait unsaid. Run \`dory model fetch\`.`;
}

function roughly(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return 'under a minute';
  return minutes < 90 ? `about ${counted(minutes, 'minute')}` : `about ${Math.round(minutes / 60)} hours`;
}

/** As in `40% done, about 12 minutes left`. */
export function backfillText({ percent, seconds_left, on_battery }: BackfillProgress): string {
  const left = seconds_left === null ? '' : `, ${roughly(seconds_left)} left`;
  return `${percent}% done${left}${on_battery ? ', slowed while on battery' : ''}`;
}
