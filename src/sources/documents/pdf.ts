import { library } from '../libraries/library.ts';
import { Unreadable } from '../message.ts';
import { BREAK, withWholeWords } from './hyphens.ts';

const MOST_PAGES = 2000;
/** Lines further apart than this many times their height belong to different paragraphs. */
const PARAGRAPH_GAP = 1.7;
const PAGE_NUMBER = /^(page )?\d{1,4}( of \d{1,4})?\n\n|\n\n(page )?\d{1,4}( of \d{1,4})?$/gi;

interface Run {
  str: string;
  height: number;
  transform: number[];
}

/** A PDF has no paragraphs, only runs of letters at positions. */
function pageText(runs: Run[]): string {
  const pieces: string[] = [];
  let last: { y: number; height: number } | undefined;
  for (const { str, height, transform } of runs) {
    if (str === '') continue;
    const y = transform[5] ?? 0;
    if (last && str.trim() !== '') {
      const lines = Math.abs(last.y - y) / (Math.min(last.height, height) || 1);
      if (lines > 0.8)
        pieces.push(lines > PARAGRAPH_GAP ? '\n\n' : /[-\u2010\u00ad]$/.test(pieces.at(-1) ?? '') ? BREAK : ' ');
    }
    pieces.push(str);
    if (str.trim() !== '') last = { y, height };
  }
  return pieces.join('').replace(/ {2,}/g, ' ').trim().replace(PAGE_NUMBER, '');
}

function asUnreadable(error: unknown): Unreadable {
  if (error instanceof Unreadable) return error;
  return (error as Error).name === 'PasswordException'
    ? new Unreadable('encrypted', 'It needs a password. Save a copy without one.')
    : new Unreadable('damaged', 'It is damaged, or not a PDF.');
}

/** A PDF's text with a blank line between paragraphs, up to the page on which it passes `longest`. */
export async function pdfText(bytes: Buffer, longest: number): Promise<{ text: string; author?: string }> {
  const { getDocumentProxy } = library('pdf');
  let text = '';
  let author: unknown;
  let pdf: Awaited<ReturnType<typeof getDocumentProxy>> | undefined;
  try {
    // The library's warnings are off, because they quote the file and would land in the daemon's log.
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, useSystemFonts: false });
    if (pdf.numPages > MOST_PAGES)
      throw new Unreadable('too_large', `A PDF may have ${MOST_PAGES.toLocaleString('en')} pages.`);
    author = ((await pdf.getMetadata()).info as { Author?: unknown }).Author;
    for (let number = 1; number <= pdf.numPages && text.length <= longest; number++) {
      const { items } = await (await pdf.getPage(number)).getTextContent();
      text += `${pageText(items.filter((item) => 'str' in item))}\n\n`;
    }
  } catch (error) {
    throw asUnreadable(error);
  } finally {
    await pdf?.loadingTask.destroy();
  }
  if (text.trim() === '') throw new Unreadable('scanned', 'It has no text, only pictures. Run it through OCR first.');
  return { text: withWholeWords(text), author: typeof author === 'string' ? author : undefined };
}
