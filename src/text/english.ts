import { stemmer } from 'stemmer';
import { remembering } from '../platform/remembering.ts';

const wordsOf = (list: string): string[] => list.trim().split(/\s+/);

// These stop words are grammar only. The usual lists also drop words that people search by, such as "go", "make" and
// "never".
const STOPWORDS = new Set(
  wordsOf(`
  a about above after again all also am an and another any anything are as at be because been before being between both
  but by can cannot could did do does doing done during each either else ever for from get gets getting got had has have
  having he her here hers herself him himself his how i if in into is it its itself just many me might mine more most
  much must my myself no nor not of off on only onto or other our ours ourselves out over really same shall she should
  since so some something such than that the their theirs them themselves then there these they this those through to
  too under until up upon us very was we were what when where whether which while who whom whose why will with within
  would yet you your yours yourself`),
);

/**
 * Irregular forms that no stemmer handles, each after its base. A form that is also another word ("left", "saw") is
 * left out.
 */
const IRREGULAR = new Map(
  wordsOf(`
  become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught child:children
  choose:chose:chosen come:came draw:drew:drawn drink:drank drive:drove:driven eat:ate:eaten fall:fell:fallen feed:fed
  feel:felt fight:fought find:found fly:flew:flown foot:feet forget:forgot:forgotten freeze:froze:frozen give:gave:given
  go:went:gone:goes grow:grew:grown hang:hung hear:heard hide:hid:hidden hold:held keep:kept know:knew:known lead:led
  learn:learnt lend:lent lose:lost make:made man:men mean:meant meet:met pay:paid ride:rode:ridden run:ran say:said
  see:seen sell:sold send:sent shoot:shot sing:sang:sung sit:sat sleep:slept speak:spoke:spoken spend:spent
  stand:stood steal:stole:stolen swim:swam take:took:taken teach:taught tell:told think:thought throw:threw:thrown
  tooth:teeth understand:understood wake:woke wear:wore:worn wife:wives win:won woman:women write:wrote:written
  `).flatMap((entry) => {
    const [base = '', ...forms] = entry.split(':');
    return forms.map((form): [string, string] => [form, base]);
  }),
);

export function isStopword(word: string): boolean {
  return STOPWORDS.has(word);
}

/**
 * Gives one spelling for a lower-case word's inflections, British or American. Other languages pass nearly untouched.
 * Stems are cached because most words recur, and stemming is half of what it costs to find a text's terms.
 */
export const stem: (word: string) => string = remembering(20_000, (word) => {
  const american = word.replace(/(?<=...)our/, 'or').replace(/(?<=....)is(?=(?:e|es|ed|ing|ation)$)/, 'iz');
  return stemmer(IRREGULAR.get(word) ?? american);
});
