import { FORMS, KINDS, type Kind, ROLES, type Role } from '../contract/labels.ts';
import type { Store, Transaction } from '../store/store.ts';
import { claimsOf } from '../text/claims/claims.ts';
import { worthOf } from '../text/scores.ts';
import { proseOf } from '../text/sentences.ts';
import type { AtomColumns } from './atom-columns.ts';
import { Mentions } from './mentions.ts';
import { type Setting, type ShareProject, Supersession } from './supersession.ts';

/** An assistant's note is about the person. Its longer replies are about everything, and are most of all text. */
const LONGEST_NOTE = 300;

interface Row extends Setting {
  text: string;
  role: number;
  form: number;
  kind: number;
  part: number;
  speaker: string | null;
  repository: string | null;
}

/**
 * Reads an atom for its scores, its claims and its names, and again if it moves. A person's atom is read as it is
 * added, since rules must learn its aliases before anything more is said. An assistant's atom waits until it is
 * labelled, which keeps reading quick.
 */
export class Meaning {
  readonly supersession: Supersession;
  readonly mentions: Mentions;

  constructor(store: Store, columns: AtomColumns, shareProject: ShareProject) {
    this.supersession = new Supersession(store, columns, shareProject);
    this.mentions = new Mentions(store);
  }

  /** Makes room for another reading, after the atom has moved. */
  drop(tx: Transaction, n: number): void {
    for (const table of ['claims', 'mentions', 'links']) tx.sql(`DELETE FROM ${table} WHERE atom = ?`).run(n);
  }

  read(tx: Transaction, n: number): void {
    const row = tx
      .sql<Row>(`SELECT text, title, role, form, kind, part, speaker, said_at AS saidAt, project,
        iif(repository, project, NULL) AS repository
        FROM atoms a CROSS JOIN passages ON atom = a.n CROSS JOIN places p ON p.n = a.place WHERE a.n = ?`)
      .get(n) as Row;
    const role = ROLES[row.role] as Role;
    const isReply = role === 'assistant' && (row.part > 0 || row.text.length > LONGEST_NOTE);
    // The claims and names in a log, an article or a command are not the person's.
    const isRead = !isReply && FORMS[row.form] !== 'paste' && FORMS[row.form] !== 'action';
    const prose = isRead ? proseOf(row.text) : [];
    tx.sql('UPDATE atoms SET worth = ? WHERE n = ?').run(worthOf(prose, KINDS[row.kind] as Kind), n);
    if (!isRead) return;
    const claims = claimsOf(prose, role);
    this.supersession.note(tx, n, claims, row);
    this.mentions.note(tx, n, { ...row, prose, claims, role });
  }
}
