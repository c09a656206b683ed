import { draftOf } from '../../src/ingest/drafts.ts';
import { toldSource } from '../../src/ingest/telling.ts';
import { Hosted } from '../support/in-process.js';

const DAY = 86_400_000;

/** A daemon that takes messages without an import's file and approval. */
export async function knowing(t, options) {
  const dory = await Hosted.onboarded(t, options);
  let day = 0;
  /** Each message is a day after the last, in a conversation of its own. `hidden` makes it personal. */
  dory.hear = async (...messages) => {
    const { services } = dory;
    const ids = [];
    for (const message of messages) {
      const { hidden, ...given } = typeof message === 'string' ? { text: message } : message;
      const at = Date.parse('2025-01-01T12:00:00Z') + ++day * DAY;
      const defaults = {
        role: 'person',
        speaker: null,
        at,
        conversation: `c${day}`,
        ref: null,
        title: null,
        place: null,
      };
      const { added } = services.store.write((tx) =>
        services.intake.keep(tx, [draftOf({ ...defaults, ...given })], {
          source: toldSource(services, 'remembered'),
          domain: hidden ? 'personal' : 'work',
        }),
      );
      await services.labelling.labelNow(added);
      ids.push(services.memory.atoms.read(added[0]).id);
    }
    return ids;
  };
  dory.erase = (ids) => {
    const { store, memory } = dory.services;
    store.write((tx) =>
      memory.transitions.erase(
        tx,
        ids.map((id) => memory.atoms.numberOf(id)),
      ),
    );
  };
  return dory;
}
