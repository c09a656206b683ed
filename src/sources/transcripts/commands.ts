// What is kept of a shell command: the command, how it ended, and the commit or pull request that it made.
import { stripVTControlCharacters } from 'node:util';
import { type Action, GAP, type Outcome } from '../../text/actions.ts';
import { scrubSecrets } from '../../text/secrets/scrub.ts';
import { firstHeredocIn, pipelinesOf, QUOTED, runsDory, withoutFileContents } from './shell-text.ts';

export interface Run {
  command: string;
  purpose?: string;
  outcome: Outcome;
  output: string;
}

const LONGEST = { command: 1500, purpose: 160, message: 1500, errors: 300, errorLine: 200 };
/** No more than this is searched at each end of a command or an output. */
const SEARCHED = 20_000;
const MOST_ERROR_LINES = 4;
const MOST_PARAGRAPHS = 20;

const TRAILER = /^(?:Co-authored-by:|Signed-off-by:|\W{0,4}Generated with\b).*$/gim;
const COMMITTED = /^\[(\S+|detached HEAD)(?: \([\w -]+\))? ([0-9a-f]{7,40})\] (.+)$/gm;
const AROUND_A_COMMIT = /^(?:git|gh pr|glab mr|cd|echo)\b/;
const OPENS_REQUEST = /\b(?:gh pr|glab mr) create\b/;
const REQUEST_URL = /^https?:\/\/\S+\/(?:pull|merge_requests)\/\d+$/m;

/** Lines by which a compiler or a test runner reports a failure, and which nothing else is likely to print. */
const VERDICT =
  /^\s*(?:--- FAIL|FAIL(?:ED|URE)?\b|not ok\b|panic:|fatal(?: error)?:|error(?:\[\w+\])?:|ERROR\b|Traceback \(|npm (?:ERR!|error)|BUILD FAILED|E {3}|[✖✗●] |[\w.]*(?:Error|Exception)(?: \[\w+\])?: |thread '.*' panicked|make(?:\[\d+\])?: \*\*\*)|: (?:fatal )?error\b|\b[1-9]\d* (?:failed|failing)\b/;
const COMPLAINT =
  /\b(?:errors?|fail(?:ed|ure|s)?|fatal|cannot|can't|could not|couldn't|unable to|not found|no such|denied|refused|invalid|undefined|unknown|unexpected|expected|want|conflict|rejected|timed out|timeout|not permitted|already exists)\b|^\s*\S+\.\w{1,5}:\d+(?::\d+)?: /i;
const NOISE =
  /^\s*(?:at \S|File "|=== (?:RUN|PAUSE|CONT|NAME)|(?:--- )?PASS\b|ok\s|[✓✔]|FAIL\s*$|Traceback \(|Exit code:? -?\d+\s*$)|\b(?:INFO|DEBUG)\b/;
/** After one of these, the exit code is no longer that of the command before. */
const HIDES_STATUS = /\|\s*(?:tail|head|grep|rg|tee|cat)\b|\|\|\s*(?:true|echo|:)|;\s*echo\b/;
/** What these print is someone else's text, whatever errors it speaks of. */
const SHOWS_TEXT =
  /^(?:cat(?! ?>| <<)|head|tail|less|bat|nl|diff|sed(?! -i)|awk|grep|rg|jq|yq|curl|gh|glab|git (?:-C \S+ )?(?:show|diff|log|grep|blame)|\w+ (?:compose )?logs)\b/;
/** These report nothing but their own failure. */
const QUIET = /^(?:cd|export|echo|ls|find|pwd|sleep|true|false|git status)\b/;
const FILTERS = /^(?:sort|uniq|wc|cut|tr|tee|column)\b/;
const OWN_COMPLAINT = /^\s*(?:\/\S*\/)?([\w-]+|HTTP \d+): /;
const COMPLAINERS = /^(?:fatal|error|GraphQL|HTTP \d+|(?:ba|z|da)?sh)$/;

/** Whether a command prints text that is not its own, and whether it does nothing else. */
type Showing = 'none' | 'some' | 'all';

function showingOf(command: string): Showing {
  const isFilter = (stage: string): boolean => SHOWS_TEXT.test(stage) || FILTERS.test(stage);
  const loud = pipelinesOf(command)
    .flatMap((stages) => stages.filter((stage, at) => at === 0 || !isFilter(stage)))
    .filter((stage) => !QUIET.test(stage));
  const shown = loud.filter((stage) => SHOWS_TEXT.test(stage));
  return shown.length === loud.length ? 'all' : shown.length > 0 ? 'some' : 'none';
}

function cut(text: string, longest: number): string {
  return text.length <= longest ? text : `${text.slice(0, longest).replace(/\S{0,40}$/, '')}${GAP}`;
}

/** Credentials go before anything is cut, since half of one is no longer recognised. */
function searchable(text: string): string {
  const ends = text.length > 2 * SEARCHED ? [text.slice(0, SEARCHED), text.slice(-SEARCHED)] : [text];
  const whole = ends.map((end, at) => (ends.length === 1 ? end : end.replace(at ? /^\S*/ : /\S{0,999}$/, '')));
  return scrubSecrets(stripVTControlCharacters(whole.join('\n')).replace(/\r\n?/g, '\n'));
}

/** The few lines of a failure's output by which it would be known again. */
function tellingLines(output: string, command: string, showing: Showing): string {
  const lines = [...new Set(searchable(output).split('\n'))].filter((line) => /\p{L}/u.test(line) && !NOISE.test(line));
  const named = new Set(command.split(/[^\w-]+/));
  const fits = (line: string): boolean => {
    const [, program = ' '] = OWN_COMPLAINT.exec(line) ?? [];
    return (
      showing === 'none' ||
      named.has(program) ||
      COMPLAINERS.test(program) ||
      (showing === 'some' && VERDICT.test(line))
    );
  };
  const found = [VERDICT, COMPLAINT].map((sign) => lines.filter((line) => fits(line) && sign.test(line)));
  const [verdicts = [], complaints = []] = found;
  const chosen = new Set([...verdicts.slice(0, 2), ...complaints.slice(0, 2), ...verdicts, ...complaints]);
  const telling = [...chosen].slice(0, MOST_ERROR_LINES);
  const kept = telling.length === 0 && lines.length <= 2 ? lines.filter(fits) : telling;
  const shown = lines.filter((line) => kept.includes(line)).map((line) => cut(line.trim(), LONGEST.errorLine));
  const text = cut(shown.join('\n'), LONGEST.errors);
  return kept.length > 0 && kept.length < lines.length && !text.endsWith(GAP) ? `${text}\n${GAP}` : text;
}

/** The texts given to a flag, each in quotes or in a here-document inside them. */
function valuesOf(flags: string, command: string): string[] {
  const values = [...command.matchAll(RegExp(String.raw`\s(?:${flags})[ =]?(?:("\$\(cat <<)|${QUOTED})`, 'g'))].slice(
    0,
    MOST_PARAGRAPHS,
  );
  return values.map(({ 1: isHeredoc, 2: double, 3: single = '', index }) =>
    isHeredoc ? firstHeredocIn(command.slice(index)) : (double?.replace(/\\(["$`\\])/g, '$1') ?? single),
  );
}

function prose(paragraphs: string[]): string {
  return cut(paragraphs.join('\n\n').replace(TRAILER, '').trim(), LONGEST.message);
}

function madeBy(command: string, output: string): Action[] {
  const mayCommit = /\bgit\b/.test(command) && /\b(?:commit|cherry-pick|revert)\b/.test(command);
  const commits = mayCommit ? [...output.matchAll(COMMITTED)] : [];
  const given = commits.length === 1 ? prose(valuesOf('-a?m|--message', command)) : '';
  const made = commits.map(
    ([, branch, id = '', subject = '']): Action => ({
      ...{ act: 'commit', id, branch },
      message: given.startsWith(subject.trim()) ? given : subject,
    }),
  );
  const [url] = (OPENS_REQUEST.test(command) && REQUEST_URL.exec(output)) || [];
  if (!url) return made;
  const request = command.slice(command.search(OPENS_REQUEST));
  const title = prose([...valuesOf('-t|--title', request), ...valuesOf('-b|--body|--description', request)]);
  return [...made, { act: 'pull request', url, title }];
}

/** `folder` is the conversation's, which every command is taken to start in. */
export function actionsOfRun(run: Run, folder: string | null | undefined): Action[] {
  const relative = (text: string): string =>
    folder && folder !== '/' ? text.replaceAll(`cd ${folder} && `, '').replaceAll(` ${folder}/`, ' ') : text;
  if (run.command.trim() === '' || runsDory(run.command.slice(0, SEARCHED))) return [];
  const command = relative(searchable(run.command.trim()));
  const showing = showingOf(command);
  const hidesFailure = (): boolean =>
    HIDES_STATUS.test(command) &&
    showing !== 'all' &&
    run.output
      .slice(-SEARCHED)
      .split('\n')
      .some((line) => VERDICT.test(line));
  const outcome = run.outcome === 'ok' && hidesFailure() ? 'failed' : run.outcome;
  const made = outcome === 'refused' ? [] : madeBy(command, run.output.slice(-SEARCHED));
  const doesMore = (): boolean => pipelinesOf(command).some(([step = '']) => !AROUND_A_COMMIT.test(step));
  if (made.length > 0 && outcome !== 'failed' && !doesMore()) return made;
  const purpose = run.purpose && cut(searchable(run.purpose).replace(/\s+/g, ' ').trim(), LONGEST.purpose);
  const errors = outcome === 'failed' ? relative(tellingLines(run.output, command, showing)) : undefined;
  const message = made.length > 0 && firstHeredocIn(command);
  const kept = cut(withoutFileContents(message ? command.replace(message, GAP) : command), LONGEST.command);
  return [...made, { act: 'command', command: kept, purpose, outcome, errors }];
}
