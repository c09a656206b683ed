import type { Context } from './context.ts';
import { afterMessage, scrubPassage, scrubSecrets, scrubUncut } from './scrub.ts';

export interface StoredPassage {
  text: string;
  title: string | null;
  role: string;
  /** Equal for the passages of one message. */
  message: unknown;
}

/** Scrubs the passages of one conversation or document again, given in the order in which they were said. */
export class StoredScrubber {
  #context: Context = {};
  #last: StoredPassage | undefined;

  next(passage: StoredPassage): { text: string; title: string | null } {
    const last = this.#last;
    const continues = last?.message === passage.message;
    if (last && !continues) this.#context = afterMessage(last.text, last.role === 'assistant', this.#context);
    const title = passage.title && scrubSecrets(passage.title);
    const [text, context] = scrubPassage(scrubUncut(passage.text), title, this.#context);
    this.#context = context;
    this.#last = { ...passage, text: continues ? `${last?.text.slice(-600)}\n${text}` : text };
    return { text, title };
  }

  /** For words that were taken from the passages so far, such as a quotation. */
  quoted(text: string): string {
    return scrubSecrets(text, { given: this.#context.given });
  }
}
