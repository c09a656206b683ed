/** The most that is read of each mail. Its text comes before its attachments, which are not read. */
export const MOST_READ = 4 << 20;

/** Not every program escapes "From " in a body, so a separator must have an address or a date, and a header next. */
const SEPARATOR = /\nFrom (?=[^\n]{0,900}[\d@-])[^\n]{0,900}\n{1,2}(?=[A-Za-z][\w-]{0,76}:)/g;
const LONGEST_SEPARATOR = 1024;
const OPENING = /^(\xef\xbb\xbf)?\s*/;

export interface RawMail {
  bytes: Buffer;
  cut: boolean;
}

async function* withLineFeeds(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let afterReturn = false;
  for await (const chunk of chunks) {
    const text = chunk.toString('latin1', afterReturn && chunk[0] === 10 ? 1 : 0);
    afterReturn = chunk.at(-1) === 13;
    yield text.replace(/\r\n?/g, '\n');
  }
}

/** Each mail of an mbox, or the one mail of an eml file. The text is held as Latin-1, which is to say as bytes. */
export async function* mailsIn(chunks: AsyncIterable<Buffer>): AsyncGenerator<RawMail> {
  let [mail, rest] = ['', ''];
  let isMbox: boolean | undefined;
  const keep = (text: string): void => {
    if (mail.length <= MOST_READ) mail += text;
  };
  function* finish(): Generator<RawMail> {
    const text = mail.slice(0, MOST_READ);
    const bytes = Buffer.from(isMbox ? text.replace(/^>(?=>*From )/gm, '') : text, 'latin1');
    if (text.trim() !== '') yield { bytes, cut: mail.length > MOST_READ };
    mail = '';
  }
  function* take(until: number): Generator<RawMail> {
    if (isMbox === undefined) {
      rest = rest.replace(OPENING, '');
      isMbox = rest.startsWith('From ');
      if (isMbox) rest = rest.slice(rest.indexOf('\n')).trimStart();
    }
    let from = 0;
    for (const { 0: separator, index } of isMbox ? rest.matchAll(SEPARATOR) : []) {
      keep(rest.slice(from, index));
      yield* finish();
      from = index + separator.length;
    }
    const settled = Math.max(from, rest.length - until);
    keep(rest.slice(from, settled));
    rest = rest.slice(settled);
  }

  for await (const text of withLineFeeds(chunks)) {
    rest += text;
    if (rest.length > LONGEST_SEPARATOR) yield* take(LONGEST_SEPARATOR);
  }
  yield* take(0);
  yield* finish();
}
