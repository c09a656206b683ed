/** An XML-like element in a prompt. One that is never closed ends with the text. */
export interface Element {
  name: string;
  start: number;
  end: number;
  /** Where its content starts and ends. */
  inner: [number, number];
  closed: boolean;
  /** It begins inside a Markdown code block. */
  fenced: boolean;
}

const TAG_OR_FENCE = /<(\/?)([a-z][\w:.-]{0,80})((?:\s[^<>]{0,2000})?\/?)>|^ {0,3}```(?![^\n]{0,200}`)/gim;

/** The elements of a text in the order in which they begin, found in one pass. */
export function elementsIn(text: string): Element[] {
  const elements: Element[] = [];
  const open = new Map<string, Element[]>();
  let fenced = false;
  for (const { 0: tag, 1: slash, 2: given, 3: attributes = '', index: start } of text.matchAll(TAG_OR_FENCE)) {
    if (given === undefined) {
      fenced = !fenced;
      continue;
    }
    const [name, end] = [given.toLowerCase(), start + tag.length];
    // Claude Code repeats a paste's id in its closing tag, so that the paste cannot close itself.
    const key = name === 'pasted_content' ? name + attributes : name;
    if (slash) {
      const element = open.get(key)?.pop() ?? open.get(name)?.pop();
      if (!element) continue;
      Object.assign(element, { end, inner: [element.inner[0], start], closed: true });
      fenced = element.fenced;
      continue;
    }
    const closed = attributes.endsWith('/');
    const last = closed ? end : text.length;
    const element: Element = { name, start, end: last, inner: [end, last], closed, fenced };
    elements.push(element);
    if (!closed) (open.get(key) ?? open.set(key, []).get(key))?.push(element);
  }
  return elements;
}

/** Whether no sentence runs into the element, and whether none runs on from it. */
export function edgesOf(text: string, { start, end }: Element): [before: boolean, after: boolean] {
  return [
    /(?:^|[\n\r.!?>。])[ \t]*$/.test(text.slice(Math.max(0, start - 40), start)),
    /^[ \t]*(?:$|[\n\r<#\p{Lu}])/u.test(text.slice(end, end + 40)),
  ];
}

/** Whether the element's content starts on a line of its own. */
export function isBlock(text: string, { inner: [from] }: Element): boolean {
  return /^[ \t]*[\n\r]/.test(text.slice(from, from + 40));
}
