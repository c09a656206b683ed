import { textOfHtml } from '../html.ts';
import { library } from '../libraries/library.ts';
import { Unreadable } from '../message.ts';
import { zipEntries } from '../zip.ts';

/**
 * A document's markup is limited because it is parsed whole, and takes many times its size in memory. Pictures are not
 * unpacked.
 */
const MOST_MARKUP = 16 << 20;
/** Word puts an encrypted document, like one of its old format, in this kind of container. */
const COMPOUND_FILE = 'd0cf11e0';
/** The title stands above the first level of headings. */
const STYLES = [
  'p.Title => h1:fresh',
  ...[1, 2, 3, 4, 5].map((level) => `p[style-name='Heading ${level}'] => h${level + 1}:fresh`),
];

/** A Word document's headings, paragraphs, lists and tables, as Markdown. */
export async function docxMarkdown(bytes: Buffer): Promise<string> {
  if (bytes.toString('hex', 0, 4) === COMPOUND_FILE)
    throw new Unreadable('encrypted', 'It needs a password, or has the old format of Word. Save a copy as docx.');
  // The converter enforces no size, so the markup is first unpacked here, where an entry that outgrows its stated size
  // is refused.
  for await (const entry of zipEntries(bytes, (name) => !/\/(media|embeddings|fonts)\//.test(name), MOST_MARKUP))
    for await (const _ of entry.open());

  const { mammoth } = library('docx');
  const options = {
    convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    styleMap: STYLES,
  };
  const { value } = await mammoth.convertToHtml({ buffer: bytes }, options).catch(() => {
    throw new Unreadable('damaged', 'It is damaged, or not a Word document.');
  });
  const text = textOfHtml(value);
  if (text.trim() === '' && value.includes('<img'))
    throw new Unreadable('scanned', 'It has no text, only pictures. Run it through OCR first.');
  return text;
}
