import { text as streamText } from 'node:stream/consumers';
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
  'strike => !',
  'p.Title => h1:fresh',
  ...[1, 2, 3, 4, 5].map((level) => `p[style-name='Heading ${level}'] => h${level + 1}:fresh`),
];

const UNSEEN = /<w:(?:d?strike|vanish)(?=[\s/>])([^<>]{0,200})>(?:<\/w:(?:d?strike|vanish)>)?/g;

/** The converter knows only the single strike, so the double strike and hidden text are handed to it as that. */
function withOneStrike(markup: string): string {
  return markup.replace(UNSEEN, (_, attributes: string) =>
    /["'](0|false|off)["']/.test(attributes) ? '' : '<w:strike/>',
  );
}

/** Leaves out the text whose style strikes or hides it. */
function unseenStyles(styles: string): string[] {
  return styles.split('<w:style ').flatMap((style) => {
    const id = /w:styleId="([A-Za-z][\w-]{0,100})"/.exec(style)?.[1];
    return id && style.includes('<w:strike/>') ? [`r.${id} => !`, `p.${id} => !`] : [];
  });
}

/** A Word document's headings, paragraphs, lists and tables as Markdown, without what is struck out, deleted or hidden. */
export async function docxMarkdown(bytes: Buffer): Promise<{ text: string; author?: string }> {
  if (bytes.toString('hex', 0, 4) === COMPOUND_FILE)
    throw new Unreadable('encrypted', 'It needs a password, or has the old format of Word. Save a copy as docx.');
  // The converter enforces no size, so it is given the parts as they are unpacked here, where an entry that outgrows its
  // stated size is refused.
  const parts = new Map<string, string>();
  for await (const entry of zipEntries(bytes, (name) => !/\/(media|embeddings|fonts)\//.test(name), MOST_MARKUP))
    parts.set(entry.name, withOneStrike(await streamText(entry.open())));
  const file = { exists: (name: string) => parts.has(name), read: async (name: string) => parts.get(name) };

  const { mammoth } = library('docx');
  const options = {
    convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    styleMap: [...unseenStyles(parts.get('word/styles.xml') ?? ''), ...STYLES],
    includeEmbeddedStyleMap: false,
  };
  const { value } = await mammoth.convertToHtml({ file } as never, options).catch(() => {
    throw new Unreadable('damaged', 'It is damaged, or not a Word document.');
  });
  const text = textOfHtml(value);
  if (text.trim() === '' && value.includes('<img'))
    throw new Unreadable('scanned', 'It has no text, only pictures. Run it through OCR first.');
  const creator = /<dc:creator>([^<]{1,300})</.exec(parts.get('docProps/core.xml') ?? '')?.[1];
  return { text, author: creator && textOfHtml(creator) };
}
