import type { Store } from '../store/store.ts';
import { Atoms } from './atoms.ts';
import { Corrections } from './corrections.ts';
import { Derivations } from './derivations.ts';
import { Files } from './files.ts';
import { Forgotten } from './forgotten.ts';
import type { Mentions } from './mentions.ts';
import { Places } from './places.ts';
import { Sources } from './sources.ts';
import type { Supersession } from './supersession.ts';

/** All that Dory knows, before any gate. */
export interface Memory {
  sources: Sources;
  files: Files;
  places: Places;
  atoms: Atoms;
  corrections: Corrections;
  derivations: Derivations;
  forgotten: Forgotten;
  supersession: Supersession;
  mentions: Mentions;
}

export function openMemory(store: Store): Memory {
  const sources = new Sources(store);
  const atoms = new Atoms(store);
  return {
    sources,
    files: new Files(store),
    places: new Places(store, sources),
    atoms,
    corrections: new Corrections(store, atoms),
    derivations: new Derivations(store),
    forgotten: new Forgotten(store),
    supersession: atoms.meaning.supersession,
    mentions: atoms.meaning.mentions,
  };
}
