import type { FormatCallback, SelectorDefinition } from 'html-to-text';
import { library } from './libraries/library.ts';

const DEEPEST = 200;
const LEVELS = [1, 2, 3, 4, 5, 6];
/** Where mail programs put pictures, signatures and the mail that is being answered. */
const LEFT_OUT = [
  'img',
  '.gmail_quote',
  '.gmail_signature',
  '.moz-signature',
  '.yahoo_quoted',
  '.protonmail_quote',
  '.moz-forward-container',
  '#Signature',
];

const heading: FormatCallback = (element, walk, builder) => {
  builder.openBlock({ leadingLineBreaks: 2 });
  builder.addInline(`${'#'.repeat(Number(element.name?.[1]))} `);
  walk(element.children, builder);
  builder.closeBlock({ trailingLineBreaks: 2 });
};

const cell: FormatCallback = (element, walk, builder) => {
  walk(element.children, builder);
  builder.addInline(' ');
};

const SELECTORS: SelectorDefinition[] = [
  ...LEFT_OUT.map((selector) => ({ selector, format: 'skip' })),
  ...LEVELS.map((level) => ({ selector: `h${level}`, format: 'heading' })),
  { selector: 'a', options: { ignoreHref: true } },
  { selector: 'ul', options: { itemPrefix: '- ' } },
  { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
  ...['td', 'th'].map((selector) => ({ selector, format: 'cell' })),
  // A word processor wraps each cell in a paragraph, and a row means little once it is cut apart.
  ...['td > p', 'th > p'].map((selector) => ({ selector, format: 'cell' })),
];

let convert: ((html: string) => string) | undefined;

/** The words of a page, with its headings, lists and quotations marked as in Markdown. */
export function textOfHtml(html: string): string {
  convert ??= library('html').compile({
    wordwrap: false,
    limits: { maxDepth: DEEPEST },
    formatters: { heading, cell },
    selectors: SELECTORS,
  });
  return convert(html).replaceAll('\u00a0', ' ');
}
