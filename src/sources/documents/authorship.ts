import { dirname, relative } from 'node:path';
import { checkoutOf, stateOf } from './checkout.ts';
import { areOthers, isClipping } from './clipping.ts';
import { blockHistory, type Written } from './git-history.ts';
import { globalIdentity, type Identity } from './identity.ts';
import { isPublished } from './published.ts';

export interface Document {
  path: string;
  type: 'markdown' | 'text' | 'pdf' | 'docx' | undefined;
  bytes: Buffer;
  modified: number;
  text: string;
  fields: Map<string, unknown>;
  body: string;
  /** The author in the properties of a PDF or a Word file. */
  author?: string;
}

function isByOthers({ type, author = '' }: Document, identity: () => Identity): boolean {
  if (!areOthers([author], identity)) return false;
  // Word signs every file that the person makes, so without their name the signature tells nothing.
  return type === 'pdf' || identity().names.length > 0;
}

/** Returns the way to tell when each block of a document was written, and by whom. */
export async function authorshipOf(root: string, document: Document): Promise<(block: string) => Written> {
  const { path, type, modified, text, fields, body } = document;
  const checkout = checkoutOf(dirname(path));
  const isPacked = type === 'pdf' || type === 'docx';
  const inGit = checkout && (await blockHistory(checkout, path, document, isPacked ? null : text));
  const state = checkout && stateOf(checkout);
  const identity = (): Identity => state?.identity ?? globalIdentity();
  const isCommitted = Boolean(checkout && state?.committed.has(relative(checkout.top, path).normalize()));
  const isForeign =
    isByOthers(document, identity) ||
    isClipping(fields, body, identity) ||
    isPublished(path, text, { root, top: checkout?.top, isCommitted, identity });
  return (block) => {
    const { at, role } = inGit?.(block) ?? { at: modified, role: 'person' };
    return { at, role: isForeign ? 'other' : role };
  };
}
