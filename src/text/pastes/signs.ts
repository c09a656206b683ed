// What one line of a prompt shows about how it got there. Each weight is roughly the log of the odds that a line with
// that sign was pasted, so signs add up and a negative sum speaks for typing.

type Sign = readonly [pattern: RegExp, weight: number];

/** Only this much of a line is looked at. */
const SAMPLE = 1200;

const CLOCK = String.raw`(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d|(?:[A-Z][a-z]{2} +\d\d? )?\d\d:\d\d:\d\d)`;
/** A time that a sentence runs into and on from was typed. */
const STAMP = String.raw`(?!(?<=\b(?:at|[Ss]ince|[Aa]round|[Aa]fter|[Bb]efore|until|um|[Ss]eit) )[\d:]{8},? [a-z]+ )${CLOCK}`;
const FAULT = String.raw`(?:[\w.]*(?:Error|Exception|Warning)|error|fatal|panic|warning|hint|remote|Caused by|thread '[^']*' panicked)(?: ?\[\w+\]| [A-Z]+\d+)?:`;

/** Where a program's output begins in the middle of a typed line. */
export const OUTPUT_BEGINS = new RegExp(
  String.raw`(?<=\s)(?:\[?\{ ?"[\w-]+" ?:|\[?${STAMP}\S* +\S|[⏺⎿❯➜] |Traceback \(most)|(?<=: +["'“]?)(?:${FAULT} |npm (?:ERR|error)|--- FAIL)`,
);

/** A program wrote the line. Only the heaviest of these counts. */
const OUTPUT: readonly Sign[] = [
  [new RegExp(String.raw`^.{0,40}?${STAMP}\S*\s+\S`), 5],
  [new RegExp(String.raw`^\W{0,8}(?:Uncaught |Unhandled )?${FAULT}(?: |$)`), 5],
  [
    /^\W{0,8}(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|FAIL(?:ED)?|PASS(?:ED)?|RUN|npm (?:ERR|WARN|error|warn))\b(?<!^(?:RUN|PASS|DEBUG)(?= (?:the|all|it|this|them) ))/,
    4,
  ],
  [
    /^\s+at \S.*(?:\d\)?|\))$|^\s*File ".+", line \d|^Traceback \(|^goroutine \d|^exit status \d+$|^\s*#\d+ +(?:0x|\[)|^##\[\w+\]/,
    5,
  ],
  [/^\W{0,8}\S+\.\w{1,6}(?::\d+(?::\d+)?(?::| [-+]|$)|\(\d+,\d+\):)/, 4],
  [/^(?:diff --git |@@ .* @@|(?:\+\+\+|---) [ab/]|index [0-9a-f]+\.\.|commit [0-9a-f]{40})/, 6],
  [/^\s*(?:\(\w[\w.-]*\) )?(?:[$%❯➜] +\S|\S+@\S+[: ].{0,80}[$#%] |PS [A-Z]:\\.*> |>>> )/, 4],
  [/^\s*[⏺⎿●○✓✔✗✘✕×⚠ℹ▶⏵\u2800-\u28ff]|[─-╿]{2}|[│┃├└]/, 4],
  [/^\s*(?:\[?\{ ?"|"[^"]{1,80}" ?: )|^\s*[[\]{}()]+[,;]?$/, 4],
  [/(?:^| )[\w.-]+=\S+ [\w.-]+=(?!\S+(?: [a-z]+){2,}[.?!]$)\S/, 3],
  [/(?:[{[]|\w\(|[)\]'"\w];|\),|=>)$|^\s*(?:<\/?[a-z][\w-]*[ >].*>$|\/[/*] |#!|(?:def|class) \w+.*:$)| :?= \S+\(/, 3],
  [/^\s*\|.*\|$|^\s*\d+ *[|│]|^\s*([-=_*~^])\1{4}/, 3],
  [/\S(?: {3,}|\t)\S|^\W{0,4}(?=[a-f]*\d)[0-9a-f]{7,40} |^[A-Z]{4,} \(|^\s*\[?!\[|\\n.*\\n/, 2.5],
  [/^[-+](?:\t| {2,}|[^\s\d+-])/, 2],
  [/^\s*[A-Za-z][\w.-]*:(?: +\S+)?$/, 0.7],
];

/** The furniture of a review tool, a chat or a mail. What follows it is someone's prose. */
export const FURNITURE =
  /^\W{0,4}(?:Comment on lines? [+-]?\d|Suggested (?:change|fix)\b|(?:Copilot|CodeRabbit|\S+\[bot\])(?: AI| bot)?\s*$|\S+(?: \S+)? (?:commented|reviewed|left a comment|requested changes)\b.{0,40}$|\d+ (?:minutes?|hours?|days?) ago\s*$|(?:High|Medium|Low|Critical) Severity\s*$|Potential issue\b|P[0-3]\] |(?:From|Sent|Subject|Von|Betreff|De|Objet)\**:\** \S|On .{8,100} wrote:$|Forwarded message|\p{Lu}[\p{L} .]{2,30} +(?<!(?<!day) \p{Ll}{1,20} )\[?\d\d?:\d\d(?: ?[AP]M)?\]?$)/u;

/** "System" or "notification" alone may head a person's own words about one. */
const MACHINERY = String.raw`\b(?:(?:system|automat(?:ed|ic)|scheduled|background)\W+(?:\w+\W+)?(?:message|note|notice|notification|reminder|task|run|alert|update)|auto-\w+|(?<=[\w-]\W)(?:hook|bot)|injected|not (?:from the )?user|(?<=(?:\[|<<|[-=*#~]{3})\s?)(?:system|notification|notice|reminder|hook|scheduler|orchestrator|harness)(?=\s?[^\w\s]))\b`;
/** The header under which a program speaks in the user's place: in brackets, as a banner, or as a label. */
export const NOTICE = new RegExp(
  String.raw`^\s*(?:(?:\[|<<|[-=*#~]{3})[^\]\n]{0,60}?${MACHINERY}[^\]\n]{0,120}(?:\](?!\()|>>|[-=*#~]{3}\s*$)|(?:system|automated)(?: (?:message|note|notice|notification|reminder))?:(?:\s|$))`,
  'i',
);

/** A name and a time, as a chat puts them above a message. */
export const CHAT_HEADER =
  /^\p{Lu}[\p{L}.'’-]+(?: \p{Lu}[\p{L}.'’-]*){0,2}(?: {2,}| (?=\[))\[?\d\d?:\d\d(?: ?[AP]M)?\]?$/u;
/** A name before what that person said. The labels that people repeat in a report of their own are none. */
export const SPEAKER =
  /^(?!(?:Expected|Actual|Got|Before|After|Old|New|Input|Output|Question|Answer|Problem|Issue|Bug|Cause|Fix|Solution|Note|Good|Bad|Wrong|Right|Given|When|Then|Pros?|Cons?|Rule|Example|Decision|Reason|Why|Frontend|Backend|Client|Server|Todo):)\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?(?=: \S)/u;
/** A letter lies between these two, unless it greets the assistant. */
export const GREETING =
  /^(?:Hi|Hey|Hello|Dear|Hallo|Liebe[rs]?|Sehr geehrte[rs]?|Bonjour|Ch[eè]re?|Hola|Estimad[oa]s?|Ciao|Olá)(?! (?:Claude|Codex|Gemini|Cursor))(?: [\p{L}.'’-]{1,30}){0,4} ?[,!:]\s*$/u;
export const SIGN_OFF =
  /^(?:(?:(?:best|kind|warm) )?regards|best(?: wishes)?|sincerely|cheers|(?:many )?thanks|thank you|(?:viele|beste|liebe|mit freundlichen) grü(?:ß|ss)en?|(?:bien )?cordialement|(?:un )?saludos?|atentamente|cordiali saluti|atenciosamente),?\s*$/iu;

/** The headings under which people set out work for an assistant. */
export const BRIEF_HEADING =
  /^#{1,4} (?:goals?|task|constraints|rules|requirements|steps|done when|out of scope|ziele?|aufgabe|regeln|anforderungen|fertig wenn|objectifs?|contraintes|règles|objetivos?|reglas|requisitos|restricciones|цель|задача|требования|ограничения|目标|需求|约束|验收|目的|要件|制約)[:：]?\s*$/iu;

/** The marks of prose that was rendered, or written by a model or for publication. */
const POLISH: readonly Sign[] = [
  [/^\s*#{1,4} \S/, 1.5],
  [/\*\*[^*\n]{2,80}\*\*|^__.+__$/, 1.2],
  [/\w ?— ?\S|→/, 0.8],
  [/[a-z]{3}\.[A-Z][a-z]+ [a-z]/, 1],
  [/\w\.\w{1,6}:\d+/, 0.8],
  [/^\s*(?:[-*] |\d\. )?(?:✅|❌|🔴|🟡|🟢|⚠)/, 1],
  [/\]\(https?:|\[\d{1,2}\]/, 0.8],
  [
    /(?:^|[.:] )(?:Consider \w+ing|This (?:\w+ )?(?:can|could|may|will|would|means)|However,|Additionally,)|\b(?:Would you like|Want) me to\b/,
    1,
  ],
  // A terminal indents what it wraps.
  [/^(?: {2,}|\t)\S/, 1],
];

/** Someone typed the line, to their assistant. */
const TYPING: readonly Sign[] = [
  [/\b(?:I|i|[Mm]y|me|im)\b(?![-./=])|\b(?:[Ii]ch|[Jj]e|[Yy]o)\b |(?<!\p{L})[Яя] |我|私/u, -2],
  [/[\p{L})`][?？]+(?:\s|$)/u, -2],
  [
    /\b(?:let['’]?s|please|pl[sz]|(?:can|could|would|should|shall|do) (?:you|we|u)|we (?:should|need|want|have to))\b|\bbitte\b|请/i,
    -1.5,
  ],
  [
    /(?:^|[.!] |^[-*] |^\d[.)] )(?:Add|Make|Fix|Do|Don['’]t|Never|Always|Keep|Write|Check|Update|Remove|Create|Implement|Look|Change|Move|Give|Tell|Show|Stop|Start|Leave|Put) \p{Ll}/u,
    -1.1,
  ],
  [
    /\b(?:h+m+|o+k+(?:ay)?[ ,]|yeah|yup|nah|ugh|lol|btw|tbh|imo|wtf|dont|doesnt|cant|thats|isnt)\b|[\u{1F600}-\u{1F64F}\u{1F914}\u{1F926}\u{1F937}]/iu,
    -1.5,
  ],
];

const LOWER_CASE_START = /^(?:[-*] |\w[.)] )?\p{Ll}[\p{L}']*[ ,]/u;
/** The signs of typing are mostly English, so in another language their absence shows nothing. */
const ENGLISH = /\b(?:the|and|of|with|for)\b/;
const DATA = /^\s*(?:\[?\{ ?)?"/;

/** A line that says that something follows, and names it. */
const NAMES_A_PASTE =
  /\b(?:feedback|reviews?|reviewers?|comments?|findings?|errors?|logs?|output|traces?|console|terminal|says|said|wrote|writes|told|suggest(?:s|ed|ions?)|repl(?:y|ied)|response|message|mail|email|article|post|docs?|documentation|readme|ticket|issue|report|transcript|excerpt|snippet|sample|example|draft|text|paste[d]?|summari[sz]e|translate|proofread|got this|getting this|from \w+)\b|fehler|schreibt|erreur|ошибк|报错|日志/i;
const SOMEONE_SPOKE =
  /\b(?:sent|left|claims|asks|asked|posted|emailed|answer(?:ed)?|dm|slack|discord|teams|quote|verbatim|advice|schrieb|sagt|meint|dice|dijo|disse|dit)\b|coment|escri|écrit|пиш|писал|说|写道/i;
const QUOTES =
  /(?:(?<!\b(?:I|we|you|as)(?:['’]ve)?(?: (?:have|had|just|already|also|clearly|literally))* )(?:\b(?:says|said|wrote|writes|replied|commented|schreibt|schrieb|sagt|dice|dijo|disse|dit)|escribió|comentó|escreveu|écrit|пишет|написала?|说|写道)(?: [\p{L}']+){0,3}|\b(?:this|these|that) (?:\w+ )?(?:review|comment|feedback|mail|email|message)s?|^from (?:slack|discord|teams|reddit|(?:the|an?|his|her|their) (?:\w+ )?(?:ticket|issue|review|e?mail|thread|blog|docs|readme))|\b(?:translate|proofread)(?: [\p{L}']+){0,5})(?:[:：]| [-–—])$/iu;
const OWN_WORDS_FOLLOW =
  /\b(?:my|I have|I've got) (?:\w+ )?(?:feedback|comments?|suggestions?|review|response|reply|notes|thoughts)\b/i;
const LAYS_DOWN =
  /\b(?:remember|(?:my|our|new|the) (?:\w+ )?(?:rule|preference|decision|policy)|from now on|(?:add|put|save|write)\b.{0,40}\b(?:CLAUDE|AGENTS|GEMINI|memory|rules))\b[^"“]{0,20}$/i;
const WORD = /^[("'“*_`]*\p{L}[\p{L}\p{M}'’-]*[)"'”*_`.,;:!?…]*$/u;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

function sum(signs: readonly Sign[], line: string): number {
  return signs.reduce((all, [pattern, weight]) => (pattern.test(line) ? all + weight : all), 0);
}

/** The share of a line's tokens that are words, and how many those are. Two ideographs count as a word. */
function wordsOf(line: string): { words: number; share: number } {
  const tokens = line
    .replace(/`[^`]*`/g, 'code')
    .split(/\s+/)
    .filter((token) => /[\p{L}\p{N}]{2}|\p{L}/u.test(token));
  const unspaced = (line.match(UNSPACED)?.length ?? 0) / 2;
  const words = tokens.filter((token) => WORD.test(token)).length + unspaced;
  return { words, share: words / (tokens.length + unspaced || 1) };
}

export interface Look {
  /** How much speaks for a paste. */
  weight: number;
  /** A program wrote it. */
  isOutput: boolean;
  /** It is made of words. */
  isProse: boolean;
  /** It has the marks of being typed to an assistant. */
  isChatty: boolean;
  /** It is in whole English sentences, from a capital to a full stop. */
  isFormal: boolean;
  /** It has the marks of rendered or published prose. */
  isPolished: boolean;
}

/** `isWrapped` is for a line that goes on with the sentence of the one before. */
export function lookOf(whole: string, isWrapped = false): Look {
  const line = whole.slice(0, SAMPLE).trimEnd();
  const { words, share } = wordsOf(line);
  const isProse = words >= 2 && share >= 0.6;
  const output = Math.max(FURNITURE.test(line) ? 3 : 0, ...OUTPUT.map((sign) => sum([sign], line)));
  // A log may quote anything, so the marks of typing count only among words.
  const isTalk = (isProse || (output === 0 && words >= 1)) && !(output > 0 && DATA.test(line));
  const casual = !isWrapped && LOWER_CASE_START.test(line) ? -1.1 : 0;
  const typing = isTalk ? (sum(TYPING, line) + casual) * (output >= 4 ? 0.6 : 1) : 0;
  const symbols = share < 0.55 && line.length > 30 ? 1.2 : 0;
  const polish = sum(POLISH, line);
  const isSentence = /^[\s\d.)*-]*[^\p{Ll}\s\d.)*-]/u.test(line) && /[.:]["'”)]?\s*$/.test(whole.slice(-8));
  const isFormal = isProse && isSentence && ENGLISH.test(line);
  return {
    weight: output + typing + symbols + polish,
    isPolished: polish > 0,
    isOutput: output >= 3 && output + typing > 1,
    isProse,
    isChatty: typing < -1,
    isFormal,
  };
}

/** Whether a typed line hands over to a paste, as "the reviewer says:" does. */
export function announces(line: string): boolean {
  const end = line.trimEnd().slice(-120);
  return /[:：]$/.test(end) && NAMES_A_PASTE.test(end) && !OWN_WORDS_FOLLOW.test(end);
}

/** The same, more loosely: it names a paste or tells of someone else speaking, however it ends. */
export function attributes(words: string): boolean {
  const end = words.slice(-120);
  return (NAMES_A_PASTE.test(end) || SOMEONE_SPOKE.test(end)) && !OWN_WORDS_FOLLOW.test(end);
}

/** Whether the words end in someone else's speaking, as "my lead wrote:" and "fix this review comment:" do. */
export function quotes(words: string): boolean {
  const end = words.slice(-80);
  return QUOTES.test(end) && !OWN_WORDS_FOLLOW.test(end);
}

/** Whether the words go on to give the person's own rule, which may then stand in quotation marks. */
export function laysDown(words: string): boolean {
  return LAYS_DOWN.test(words.slice(-80));
}
