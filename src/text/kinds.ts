import type { Kind } from '../contract/labels.ts';
import { proseOf, type Sentence } from './sentences.ts';
import { phrase } from './word-list.ts';

/** Up to three words that stand between a subject and its verb. */
const AUX = String.raw`(?:'(?:ve|m|re|d|ll))?(?: (?:\w+ly|{have had am are do just also still much now been would kind_of all}))*`;
const SELF = String.raw`\b(?:I|we|(?:the )?user)${AUX}`;

const LESSON = phrase(
  String.raw`\b(?:{lesson lessons takeaway gotcha} ?(?::|learn|is\b|was\b|here\b)|${SELF} {learned learnt found_out discovered}(?: that| to| the hard|:| never| not)|{turns_out turned_out root_cause note_to_self never_again in_hindsight should_have shouldn't_have was_caused_by til}\b|next time,? (?!I see|we {chat talk speak})\w|the {fix trick problem bug culprit cause mistake workaround} {was is} |{failed broke crashed fails breaks flaky} because)`,
);
const PREFERENCE = phrase(
  String.raw`${SELF} (?:{don't do_not doesn't never no_longer used_to not}(?: \w+ly)? )?(?:{prefer~ like likes liked liking love loves loved loving enjoy~ adore~ hate~ dislike~ detest~ despise~}|{rather can't_stand cannot_stand into fond_of keen_on care_for}|an? (?:\w+ )?fan)\b|\b(?:{my our} (?:\w+ )?{favou?rites? preferred preferences? go-to}|{from_now_on going_forward in_future})\b|\b(?:I|we) {always never}\b|^{always never don't_ever avoid}\b|^{keep make} (?:your |the |all )?{answers replies responses explanations}\b`,
);
const DECISION = phrase(
  String.raw`${SELF} {decided chose chosen picked opted agreed settled_on went_with gone_with going_with go_with sticking_with stick_with switched switching migrated adopted dropped replaced standardi[sz]ed ruled_out}\b|\bwe${AUX} {moved renamed rewrote ported raised lowered changed}\b|\b{let's we'll we_will} {use go_with keep stick switch drop move adopt}\b|^{decision decided}\b|\bthe decision {is was}\b|^use .{1,60}\b{instead not}\b`,
);
const TASK = phrase(
  String.raw`\b{to-?do remind_me don't_forget action_items?}\b|${SELF} (?:no longer )?(?:{need have got plan planning intend aim want going hoping trying} to|{must working_on})\b|\bI'd {like love} to\b|\b{my our} (?:\w+ )?{goal plan next_step} is\b`,
);
const ORDER = phrase(
  String.raw`^(?:{can could would} you (?:please |also )?|let's (?:also )?)?{add remove delete update change fix implement build create write rewrite refactor rename migrate move replace set set_up schedule book cancel mark put include revert upgrade install deploy ship review draft send finish prepare investigate}\b`,
);

/** Talk about the conversation itself: greetings, thanks, leave-taking, and saying that a question follows. */
const COURTESY = phrase(
  String.raw`^(?:{hi hey hello thanks thank_you bye goodbye cheers good_morning good_night see_you take_care talk have_a nothing not_much no_problem sounds got_it}\b)|\b(?:I|we)${AUX} (?:{appreciate wonder~ curious hoping_you glad sorry agree see understand hadn't didn't_know didn't_reali[sz]e no_idea never_knew can_relate can_see look_forward looking_forward}|was (?:\w+ )?{wondering hoping curious thinking}|doing {well great good fine okay ok alright pretty}|(?:\w+ ){1,3}{go run going head_out head_off}(?: now| soon|[.,!]|$)|{like love want wanted need trying hoping} to {know hear ask understand learn_more discuss talk chat}|(?:have|had) a (?:\w+ )?question)\b|\b{chat chatting conversation talking_to_you talking_with_you your_help help_me your_thoughts for_now}\b`,
);
/** What may be so, or seems so, states nothing. */
const MUSING = phrase(
  String.raw`\b(?:{would could might maybe perhaps probably seems? sounds? imagine suppose guess wonder~ hopefully}|I {think thought believe feel_like hope bet mean}|makes? {me you one sense})\b|^{if what how}\b`,
);
/** Its subject lies in an earlier turn, so alone it says nothing. */
const POINTS_BACK = phrase(
  String.raw`^{that this it they those these there you your he she just mostly like especially such very really pretty quite good great nice interesting fascinating amazing wow definitely absolutely true}\b`,
);
/** Liking what was just said is a way of saying thanks. */
const OF_THE_REPLY = phrase(String.raw`\b{like love} {that this it those these your the_idea the_sound}\b`);
const OWN = /\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b|^i\b/;
/** A number, a quotation, a name or an identifier. */
export const PARTICULAR = /\d|(?:^|\s)["“'#@]\w|(?<=[\p{Ll},:] )\p{Lu}\p{Ll}|\p{Ll}\p{Lu}|\w[_/]\w|\w\.[a-z]{2}/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2}/gu;
/** What a question takes for granted: "Since I am vegan, what should I cook?" */
const PREMISE = phrase(
  String.raw`(?:^|\b{since because considering given given_that now_that} )((?:I|we|my|our)\b[^,?]{8,200})[,?]`,
);

function kindOfStatement(text: string): Kind {
  const words = text.replace(UNSPACED, 'w ').split(' ').length;
  if (words < 3) return 'remark';
  const isParticular = text.search(PARTICULAR) >= 0;
  if (LESSON.test(text)) return 'lesson';
  if (DECISION.test(text)) return 'decision';
  if (COURTESY.test(text) && !/\d/.test(text)) return 'remark';
  if (PREFERENCE.test(text) && !OF_THE_REPLY.test(text) && !/'d (?:like|love) to/.test(text)) return 'preference';
  if (TASK.test(text) || (ORDER.test(text) && words > 3)) return 'task';
  if (MUSING.test(text)) return /\d/.test(text) && OWN.test(text) ? 'fact' : 'remark';
  if (POINTS_BACK.test(text)) return isParticular ? 'fact' : 'remark';
  return isParticular || OWN.test(text) || words > 3 ? 'fact' : 'remark';
}

function kindOfSentence({ text, asks }: Sentence): Kind {
  if (!asks) return kindOfStatement(text);
  if (ORDER.test(text) && text.search(PARTICULAR) >= 0) return 'task';
  return kindOfStatement(PREMISE.exec(text)?.[1] ?? '');
}

const TELLING_FIRST: readonly Kind[] = ['lesson', 'decision', 'preference', 'task', 'fact'];

/** The kind of a passage's most telling sentence. The cues are English: a statement in another language is a fact. */
export function kindOf(text: string): Kind {
  const kinds = proseOf(text).map(kindOfSentence);
  return TELLING_FIRST.find((kind) => kinds.includes(kind)) ?? 'remark';
}
